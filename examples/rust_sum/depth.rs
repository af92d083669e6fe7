// Sums the numbers up to its argument by recursion, with one frame for each.
use std::env;

#[inline(never)]
fn sum_to(last: u64) -> u64 {
    if last == 0 {
        return 0;
    }
    let before = last - 1;
    let earlier = sum_to(before);
    let total = earlier.wrapping_add(last);
    total
}

fn main() {
    let last = env::args().nth(1).and_then(|text| text.parse().ok());
    println!("{}", sum_to(last.expect("give a number")));
}
