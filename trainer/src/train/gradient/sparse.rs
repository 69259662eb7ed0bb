//! Sums and maxima over lists of rows.

use bytemuck::Pod;
use tch::kind::Element;
use tch::{Device, Kind, Tensor};

use super::lists::Lists;

pub(super) type Torch<T> = Result<T, tch::TchError>;

pub(super) fn matrix(values: &[f32], columns: usize, device: Device) -> Torch<Tensor> {
    tensor(values, &[(values.len() / columns) as i64, columns as i64], device)
}

/// `values` must fill `shape`. It takes one call of libtorch, as each counts in a small batch.
fn tensor<T: Element + Pod>(values: &[T], shape: &[i64], device: Device) -> Torch<Tensor> {
    debug_assert_eq!(values.len() as i64, shape.iter().product::<i64>());
    let tensor = Tensor::f_from_data_size(bytemuck::cast_slice(values), shape, T::KIND)?;
    if device == Device::Cpu { Ok(tensor) } else { tensor.f_to(device) }
}

pub(super) fn values(tensor: &Tensor) -> Torch<Vec<f32>> {
    let mut values = vec![0.0; tensor.numel()];
    tensor.f_copy_data(&mut values, tensor.numel())?;
    Ok(values)
}

/// How a product with lists is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Each row is only scaled.
    Diagonal,
    /// With the zeros written out.
    Dense,
    Sparse,
}

impl Form {
    /// For a matrix of `width` rows.
    pub fn of(lists: &Lists, (width, channels): (i64, i64)) -> Self {
        let (height, entries) = (lists.len() as i64, lists.terms.len() as i64);
        let in_place = lists.terms.iter().zip(0..).all(|(term, row)| term.0 == row);
        if height == width && in_place && lists.is_picking() {
            Self::Diagonal
        } else if is_cheaper_dense(height * width, entries, channels) {
            Self::Dense
        } else {
            Self::Sparse
        }
    }
}

/// `start + lists × dense`, where `start` may be one row.
pub(super) fn product(lists: &Lists, dense: &Tensor, start: Option<&Tensor>) -> Torch<Tensor> {
    let (device, (width, channels)) = (dense.device(), dense.size2()?);
    let (height, entries) = (lists.len() as i64, lists.terms.len() as i64);
    let weights = || Vec::from_iter(lists.terms.iter().map(|term| term.1));
    let left = match Form::of(lists, (width, channels)) {
        Form::Diagonal => {
            let factors = matrix(&weights(), 1, device)?;
            return start
                .map_or_else(|| dense.f_mul(&factors), |start| start.f_addcmul(dense, &factors));
        }
        Form::Dense => {
            let mut cells = vec![0.0; (height * width) as usize];
            for (row, terms) in lists.iter().enumerate() {
                for &(column, weight) in terms {
                    cells[row * width as usize + column as usize] += weight;
                }
            }
            tensor(&cells, &[height, width], device)?
        }
        Form::Sparse => {
            let mut places = Vec::with_capacity(2 * lists.terms.len());
            for (terms, row) in lists.iter().zip(0_i64..) {
                places.resize(places.len() + terms.len(), row);
            }
            places.extend(lists.terms.iter().map(|term| i64::from(term.0)));
            let places = tensor(&places, &[2, entries], device)?;
            let values = tensor(&weights(), &[entries], device)?;
            let (shape, options) = ([height, width], (Kind::Float, device));
            Tensor::f_internal_sparse_coo_tensor_unsafe(&places, &values, shape, options, false)?
        }
    };
    start.map_or_else(|| left.f_mm(dense), |start| start.f_addmm(&left, dense))
}

/// Whether a product is faster with its zeros than without. libtorch's sparse product has a high
/// cost for each call and for each entry; the figures are in multiply-adds of a dense one.
fn is_cheaper_dense(cells: i64, entries: i64, channels: i64) -> bool {
    const FILLING: i64 = 8;
    const ENTRY: i64 = 1200;
    const CALL: i64 = 800_000;
    cells * (channels + FILLING) < CALL + entries * ENTRY
}

/// For each list, the greatest of each channel among its `rows`; 0 for an empty list.
pub(super) fn maxima(lists: &Lists, rows: &Tensor) -> Torch<Tensor> {
    const MAXIMUM: i64 = 2;
    let device = rows.device();
    if lists.terms.is_empty() {
        return Tensor::f_zeros([lists.len() as i64, rows.size2()?.1], (Kind::Float, device));
    }
    let members: Vec<i64> = lists.terms.iter().map(|term| term.0.into()).collect();
    let (mut starts, mut filled) = (vec![0_i64], Vec::with_capacity(lists.len()));
    for (list, terms) in lists.iter().enumerate() {
        starts.push(starts[list] + terms.len() as i64);
        filled.push(f32::from(!terms.is_empty()));
    }
    let [members, starts] =
        [members, starts].map(|list| tensor(&list, &[list.len() as i64], device));
    // The bag only finds the winners. Its own backward pass makes several calls for each channel,
    // where that of `gather` is one loop.
    let (rows_alone, weights) = (rows.f_detach()?, None::<Tensor>);
    let (.., winners) = Tensor::f_embedding_bag(
        &rows_alone,
        &members?,
        &starts?,
        false,
        MAXIMUM,
        false,
        weights,
        true,
    )?;
    if !filled.contains(&0.0) {
        return rows.f_gather(0, &winners, false);
    }
    // The winner of an empty bag is 0 on the CPU, and −1 on a GPU.
    rows.f_gather(0, &winners.f_clamp_min(0)?, false)?.f_mul(&matrix(&filled, 1, device)?)
}
