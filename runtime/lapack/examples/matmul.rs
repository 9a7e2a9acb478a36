//! Times faer's matrix multiply on one thread, as a yardstick for generated code: `matmul ROWS DEPTH COLUMNS`.

use std::time::Instant;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

fn main() {
    let sizes: Vec<usize> = std::env::args().skip(1).filter_map(|size| size.parse().ok()).collect();
    let [rows, depth, columns] = sizes[..] else { return eprintln!("usage: matmul ROWS DEPTH COLUMNS") };
    let (a, b, mut product) = (vec![1.0f32; rows * depth], vec![1.0f32; depth * columns], vec![0.0f32; rows * columns]);
    let (a, b) = (MatRef::from_row_major_slice(&a, rows, depth), MatRef::from_row_major_slice(&b, depth, columns));
    let mut once = |_| {
        let start = Instant::now();
        matmul(MatMut::from_row_major_slice_mut(&mut product, rows, columns), Accum::Replace, a, b, 1.0, Par::Seq);
        start.elapsed()
    };
    let mut times: Vec<_> = (0..41).map(&mut once).collect();
    times.sort();
    println!("{:.4} ms", times[times.len() / 2].as_secs_f64() * 1e3);
}
