//! Products of `bf16` or bytes on the matrix unit of Intel's processors (AMX).
//!
//! The left operand is `[batch, rows, chunks, 16, fields]`, where the fields fill four bytes. The right one is
//! `[batch, panels, chunks, 2, 16, 16, fields]`: for 32 columns and a chunk, two tiles of 16 steps by 16 columns. The
//! result is `[batch, rows, panels, 2, 16]` in `f32` or `i32`, and the rows come in blocks of 32.

use super::lanes::Interleaved;
use super::{Kernel, arity};
use crate::{CustomCall, ElementType, ensure};

/// The rows and the columns of a block of results, and the bytes in a row of a tile.
const SIDE: usize = 32;
const ROW_BYTES: usize = 64;
/// The bytes of the left operand that a task goes through for each panel, which then stay in the second cache.
const TASK_BYTES: usize = 768 << 10;

#[derive(Clone, Copy)]
enum Factors {
    Floats,
    /// Whether the left bytes are signed. The right ones always are.
    Bytes(bool),
}

/// Whether this process may use the matrix unit. Linux is asked the first time.
pub fn has_tiles() -> bool {
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    return amx::is_granted();
    #[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
    false
}

pub(super) fn product(call: &CustomCall) -> Kernel {
    let is_signed = !call.flag("unsigned");
    Box::new(move |threads, inputs, outputs| {
        let ([left, right], [result]) = arity("hlo.tiles", inputs, outputs)?;
        let factors = if left.element() == ElementType::BF16 { Factors::Floats } else { Factors::Bytes(is_signed) };
        let (&[batch, rows, chunks, ..], &[_, panels, ..]) = (left.shape(), right.shape()) else {
            crate::bail!("`hlo.tiles` does not take a {}", left.ty())
        };
        let (depth, width) = (chunks * ROW_BYTES, panels * SIDE * 4);
        let lengths = [left.bytes().len(), right.bytes().len(), result.bytes_mut().len()];
        let fits = lengths == [rows * depth, panels * SIDE * depth, rows * width].map(|each| batch * each);
        ensure!(
            fits && rows % SIDE == 0 && !lengths.contains(&0),
            "`hlo.tiles` does not take a {} and a {}",
            left.ty(),
            right.ty()
        );

        let strips = (rows * depth).div_ceil(TASK_BYTES).max((2 * threads.count()).div_ceil(batch * panels));
        // While all panels stay in the cache, the result is written row after row.
        let is_resident = panels * SIDE * depth <= TASK_BYTES / 2;
        let height = if is_resident { SIDE } else { (rows / SIDE).div_ceil(strips) * SIDE };
        let (strips, result) = (rows.div_ceil(height), Interleaved::new(result.bytes_mut()));
        let count = batch * strips * panels;
        let share = threads.share(count, height * chunks).max(count.div_ceil(8 * threads.count()));
        threads.run(count.div_ceil(share), &|task, _| {
            let unit = Unit::claim();
            for at in task * share..count.min((task + 1) * share) {
                let (item, top, panel) = (at / panels / strips, at / panels % strips * height, at % panels);
                let later = &right.bytes()[(item * panels + panel) * SIDE * depth..];
                let blocks = height.min(rows - top) / SIDE;
                for block in 0..blocks {
                    let row = item * rows + top + block * SIDE;
                    // SAFETY: this block of the result belongs to this step of this task.
                    let sums = std::array::from_fn(|at| unsafe {
                        result.part((row + at) * width + panel * SIDE * 4, SIDE * 4)
                    });
                    // Each block asks for its share of the next panel.
                    let lines = if is_resident && at >= task * share + panels { 0 } else { SIDE.div_ceil(blocks) };
                    let ahead = (SIDE * depth * (blocks + block) / blocks, lines);
                    unit.multiply(factors, &left.bytes()[row * depth..][..SIDE * depth], later, ahead, sums);
                }
            }
        });
        Ok(())
    })
}

/// The rows of a block of the result, which are equally far apart in one buffer.
type Sums<'a> = [&'a mut [u8]; SIDE];

/// The matrix unit of this thread, if there is one.
struct Unit(bool);

impl Unit {
    fn claim() -> Self {
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        if has_tiles() {
            // SAFETY: the unit is there.
            unsafe { amx::configure() };
        }
        Self(has_tiles())
    }

    /// `right` starts with a panel. From the offset in `ahead` on, so many lines are prefetched for each chunk.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    fn multiply(&self, factors: Factors, left: &[u8], right: &[u8], ahead: (usize, usize), sums: Sums<'_>) {
        let right = &right[..left.len()];
        if self.0 {
            // SAFETY: the unit is configured, and both operands hold 32 rows or columns of whole chunks.
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            return unsafe { amx::multiply(factors, left, right, ahead, sums) };
        }
        one_by_one(factors, left, right, sums);
    }
}

/// The same on any processor, for code that was compiled on another.
fn one_by_one(factors: Factors, left: &[u8], right: &[u8], sums: Sums<'_>) {
    let add = |sum: [u8; 4], x: [u8; 4], w: [u8; 4]| match factors {
        Factors::Floats => {
            let field = |word: [u8; 4], at: usize| f32::from_le_bytes([0, 0, word[at], word[at + 1]]);
            (f32::from_le_bytes(sum) + field(x, 0) * field(w, 0) + field(x, 2) * field(w, 2)).to_le_bytes()
        }
        Factors::Bytes(is_signed) => {
            let term =
                |at: usize| if is_signed { i32::from(x[at] as i8) } else { x[at].into() } * i32::from(w[at] as i8);
            (0..4).map(term).fold(i32::from_le_bytes(sum), i32::wrapping_add).to_le_bytes()
        }
    };
    let lines = right.as_chunks::<4>().0.as_chunks::<16>().0;
    for (row, sums) in left.chunks(left.len() / SIDE).zip(sums) {
        sums.fill(0);
        for (step, &x) in row.as_chunks().0.iter().enumerate() {
            let words = [0, 16].iter().flat_map(|half| &lines[step / 16 * SIDE + half + step % 16]);
            sums.as_chunks_mut().0.iter_mut().zip(words).for_each(|(sum, &w)| *sum = add(*sum, x, w));
        }
    }
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod amx {
    use std::arch::asm;
    use std::arch::x86_64::{__cpuid_count, _MM_HINT_T1, _mm_prefetch};
    use std::sync::LazyLock;

    use super::{Factors, ROW_BYTES, SIDE, Sums, Unit};

    pub fn is_granted() -> bool {
        /// AMX-BF16, AMX-TILE and AMX-INT8 in `edx` of leaf 7.
        const FEATURES: u32 = 1 << 22 | 1 << 24 | 1 << 25;
        const ARCH_REQ_XCOMP_PERM: usize = 0x1023;
        const XFEATURE_XTILEDATA: usize = 18;
        static IS_GRANTED: LazyLock<bool> = LazyLock::new(|| {
            // SAFETY: the request only makes the kernel save more registers.
            let ask = || unsafe { libc::syscall(libc::SYS_arch_prctl, ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA) };
            is_x86_feature_detected!("avx512f") && __cpuid_count(7, 0).edx & FEATURES == FEATURES && ask() == 0
        });
        *IS_GRANTED
    }

    /// Gives all eight tiles 16 rows of 64 bytes.
    pub unsafe fn configure() {
        let config: [u8; 64] = std::array::from_fn(|at| match at {
            0 => 1,
            16..32 if at % 2 == 0 => ROW_BYTES as u8,
            48..56 => 16,
            _ => 0,
        });
        // SAFETY: the caller knows that the unit is there.
        unsafe { asm!("ldtilecfg [{}]", in(reg) config.as_ptr(), options(nostack, readonly)) };
    }

    impl Drop for Unit {
        fn drop(&mut self) {
            if self.0 {
                // SAFETY: the unit is there.
                unsafe { asm!("tilerelease", options(nostack, nomem)) };
            }
        }
    }

    pub unsafe fn multiply(
        factors: Factors,
        left: &[u8],
        right: &[u8],
        (ahead, lines): (usize, usize),
        sums: Sums<'_>,
    ) {
        let (depth, rows) = (left.len() / SIDE, sums.map(|row| row.as_mut_ptr().expose_provenance()));
        macro_rules! run {
            ($op:literal) => {
                for chunk in 0..depth / ROW_BYTES {
                    let top = left.as_ptr().add(chunk * ROW_BYTES);
                    asm!(
                        "tileloadd tmm4, [{top} + {depth}]", "tileloadd tmm6, [{panel} + {line}]",
                        concat!($op, " tmm0, tmm4, tmm6"), "tileloadd tmm7, [{panel} + {line} + 1024]",
                        concat!($op, " tmm1, tmm4, tmm7"), "tileloadd tmm5, [{bottom} + {depth}]",
                        concat!($op, " tmm2, tmm5, tmm6"), concat!($op, " tmm3, tmm5, tmm7"),
                        top = in(reg) top, bottom = in(reg) top.add(16 * depth), depth = in(reg) depth,
                        panel = in(reg) right.as_ptr().add(chunk * SIDE * ROW_BYTES), line = in(reg) ROW_BYTES,
                        options(nostack, readonly),
                    );
                    for line in chunk * lines..(chunk + 1) * lines {
                        _mm_prefetch::<_MM_HINT_T1>(right.as_ptr().wrapping_add(ahead + line * ROW_BYTES).cast());
                    }
                }
            };
        }
        // SAFETY: the caller has configured the unit, and each tile lies within its operand or the sums.
        unsafe {
            for &row in &rows {
                [0, ROW_BYTES]
                    .into_iter()
                    .for_each(|at| _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(row + at)));
            }
            asm!("tilezero tmm0", "tilezero tmm1", "tilezero tmm2", "tilezero tmm3", options(nostack, nomem));
            match factors {
                Factors::Floats => run!("tdpbf16ps"),
                Factors::Bytes(true) => run!("tdpbssd"),
                Factors::Bytes(false) => run!("tdpbusd"),
            }
            asm!(
                "tilestored [{top} + {row}], tmm0", "tilestored [{top} + {row} + 64], tmm1",
                "tilestored [{bottom} + {row}], tmm2", "tilestored [{bottom} + {row} + 64], tmm3",
                top = in(reg) rows[0], bottom = in(reg) rows[16], row = in(reg) rows[1] - rows[0], options(nostack),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With ones on the right, each sum is that of its row. Other values must agree with the unit, if there is one.
    #[test]
    fn any_processor_gives_the_same_sums() {
        let left = [[0x00, 0x40], [0x80, 0xbf], [0x80, 0x3f]].repeat(SIDE * 32).concat();
        let cases = [
            (Factors::Floats, [0x80, 0x3f], 64f32.to_le_bytes()),
            (Factors::Bytes(true), [1, 1], (32 * (0x40 - 128 - 65 - 128 + 0x3f_i32)).to_le_bytes()),
            (Factors::Bytes(false), [1, 1], (32 * (0x40 + 128 + 191 + 128 + 0x3f_i32)).to_le_bytes()),
        ];
        for (factors, one, sum) in cases {
            let [mut plain, mut mixed, mut own] = [[[1; SIDE * 4]; SIDE]; 3];
            one_by_one(factors, &left, &one.repeat(left.len() / 2), plain.each_mut().map(|row| &mut row[..]));
            assert_eq!(plain.concat(), sum.repeat(SIDE * SIDE));
            one_by_one(factors, &left, &left, mixed.each_mut().map(|row| &mut row[..]));
            Unit::claim().multiply(factors, &left, &left, (0, 1), own.each_mut().map(|row| &mut row[..]));
            assert_eq!(mixed, own);
        }
    }
}
