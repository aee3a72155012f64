//! The memory floor: the least time that a step could take, given what it must read and write.

use std::hint::black_box;
use std::time::Instant;

use glimt::Isa;

const PASSES: u32 = 400;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([f32; 16]);

/// Milliseconds for one thread to pass over ten columns of `count` floats, reading eight and writing nine.
pub fn measure(count: usize, isa: Isa) -> f64 {
    let lines = count.div_ceil(16);
    // An odd stride keeps the columns out of each other's cache sets.
    let mut memory = vec![Line([1e-3; 16]); 10 * (lines | 1)];
    let start = Instant::now();
    for _ in 0..PASSES {
        let mut columns = black_box(&mut memory).chunks_exact_mut(lines | 1);
        let [mut updated @ .., rates, first, second]: [_; 10] =
            std::array::from_fn(|_| &mut columns.next().expect("there are ten")[..lines]);
        isa.vectorize(
            #[inline(always)]
            || {
                for line in 0..lines {
                    let rate = rates[line];
                    for column in &mut updated {
                        column[line] = Line(std::array::from_fn(|lane| column[line].0[lane] + rate.0[lane]));
                    }
                    (first[line], second[line]) = (rate, rate);
                }
            },
        );
    }
    start.elapsed().as_secs_f64() * 1e3 / f64::from(PASSES)
}
