//! Arrays, in and out. What is worked on without the GIL is a copy, so no other thread can change it meanwhile.

use glimt::arrays::{Points, Refusal, Team};
use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub type Flat<'py, T> = Bound<'py, PyArray1<T>>;

pub fn copied<T: Element + Copy, const N: usize>(array: &PyReadonlyArrayDyn<T>) -> PyResult<Vec<[T; N]>> {
    Ok(array.as_slice()?.as_chunks().0.to_vec())
}

fn ask<T: Send>(
    points: &PyReadonlyArrayDyn<f64>,
    threads: Option<usize>,
    question: impl FnOnce(&Points) -> Result<T, Refusal> + Send,
) -> PyResult<T> {
    let (given, threads, isa) = (copied(points)?, crate::threads_of(threads)?, crate::isa()?);
    let answer = points.py().detach(|| question(&Points::new(Team { threads: &threads, isa }, &given)?));
    answer.map_err(|refusal| PyValueError::new_err(refusal.to_string()))
}

#[pyfunction]
pub fn pairs<'py>(
    points: PyReadonlyArrayDyn<'py, f64>,
    radius: f64,
    threads: Option<usize>,
) -> PyResult<Flat<'py, u32>> {
    Ok(ask(&points, threads, |points| points.pairs(radius))?.into_flattened().into_pyarray(points.py()))
}

#[pyfunction]
pub fn counts<'py>(
    points: PyReadonlyArrayDyn<'py, f64>,
    radius: f64,
    threads: Option<usize>,
) -> PyResult<Flat<'py, u32>> {
    Ok(ask(&points, threads, |points| points.counts(radius))?.into_pyarray(points.py()))
}

#[pyfunction]
pub fn gravity<'py>(
    points: PyReadonlyArrayDyn<'py, f64>,
    masses: Option<PyReadonlyArrayDyn<'py, f64>>,
    softening: f64,
    accuracy: f64,
    threads: Option<usize>,
) -> PyResult<Flat<'py, f64>> {
    let masses = masses.map(|masses| masses.as_slice().map(Vec::from)).transpose()?;
    let pulls = ask(&points, threads, |points| points.gravity(masses.as_deref(), softening, accuracy))?;
    Ok(pulls.into_flattened().into_pyarray(points.py()))
}
