//! Sums a vector of zero bytes: sum ELEMENTS

#[inline(never)]
fn sum(bytes: &[u8]) -> u8 {
    let mut total = 0;
    for byte in bytes {
        total += byte;
    }
    total
}

fn main() {
    let elements = std::env::args().nth(1).and_then(|text| text.parse().ok());
    let bytes = vec![0u8; elements.expect("give the number of elements")];
    // A volatile read keeps the optimiser from knowing that they are all zero.
    let hidden = unsafe { std::ptr::read_volatile(&bytes.as_slice()) };
    println!("{}", sum(hidden));
}
