// Keeps V8 compiling, throwing code away and collecting garbage, and prints a checksum.
let total = 0;
for (let round = 0; round < 40; ++round) {
  const step = new Function("x", `return (x.value * ${round + 3} + 1) % 1000003`);
  for (let n = 0; n < 50000; ++n) {
    // A new shape now and then undoes the optimised code.
    total = step(n % 9973 === 0 ? { other: 1, value: total + 0.5 } : { value: total }) | 0;
  }
  total += /(\d+)7$/.test(String(total));
}
console.log(total);
