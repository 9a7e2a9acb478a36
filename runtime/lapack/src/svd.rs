//! `A = U · diag(s) · Vᴴ`.

use faer::linalg::svd::ComputeSvdVectors;
use hlo_runtime::{Element, Result};

use crate::batch::{Call, INFO};
use crate::matrix::Matrix;
use crate::scalar::Scalar;

/// Gives a workspace, `s` in descending order, `U` and `Vᴴ`. Vectors that are not asked for are zero.
pub fn gesdd<T: Scalar>(call: Call<'_, '_>) -> Result<()> {
    let [m, n] = call.dims(0)?;
    let k = m.min(n);
    let (vectors, full) = match call.letter("mode", "ASN")? {
        'A' => (ComputeSvdVectors::Full, true),
        'S' => (ComputeSvdVectors::Thin, false),
        _ => {
            let is_square = |result: usize, n| call.outputs.get(result).is_some_and(|x| x.shape().ends_with(&[n, n]));
            (ComputeSvdVectors::No, is_square(2, m) && is_square(3, n))
        }
    };
    let (wanted, [left, right]) = (vectors != ComputeSvdVectors::No, if full { [m, n] } else { [k, k] });
    let results = [(T::TYPE, &[m, n][..]), (T::Real::TYPE, &[k]), (T::TYPE, &[m, left]), (T::TYPE, &[right, n]), INFO];
    call.run(&results[..1], &results, (m * n).saturating_mul(64 * k), &|_, mut items| {
        let (mut a, mut s) = (Matrix::<T>::zeros(m, n), vec![T::ZERO; k]);
        let mut uv = wanted.then(|| [Matrix::zeros(m, left), Matrix::zeros(n, right)]);
        let mut scratch = T::svd_scratch(m.max(1), n.max(1), vectors);
        while items.advance() {
            a.load(items.input(0));
            uv.iter_mut().flatten().for_each(Matrix::set_identity);
            let scale = a.normalize().filter(|_| {
                let uv = uv.as_mut().map(|uv| uv.each_mut().map(Matrix::view_mut));
                k == 0 || T::svd(a.view(), &mut s, uv, &mut scratch)
            });
            items.output(0).fill(T::ZERO);
            for (result, value) in items.output(1).iter_mut().zip(&s) {
                *result = scale.map_or(T::Real::NAN, |scale| value.re() * scale);
            }
            let (left, right) = (items.output(2), items.output(3));
            if let (Some([u, v]), Some(_)) = (&uv, scale) {
                u.store(left);
                v.store_adjoint(right);
            } else {
                [left, right].into_iter().for_each(|vectors| vectors.fill(if wanted { T::NAN } else { T::ZERO }));
            }
            items.report(4, scale.is_none().into());
        }
    })
}
