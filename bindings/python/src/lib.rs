//! The native half of the Python package. Values cross as JSON, and arrays in the shapes that the other half has checked.

mod arrays;
mod editing;
mod pictures;
mod scene;

use std::ffi::OsString;

use glimt::Fault;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    glimt,
    Error,
    PyValueError,
    "A mistake in an effect, a scene or an edit. Its message says where."
);

fn raised(error: glimt::Error) -> PyErr {
    if error.fault == Fault::Unreadable {
        PyOSError::new_err(error.to_string())
    } else {
        Error::new_err(error.to_string())
    }
}

fn parsed(json: &str) -> PyResult<serde_json::Value> {
    serde_json::from_str(json).map_err(|error| Error::new_err(error.to_string()))
}

fn threads_of(count: Option<usize>) -> PyResult<glimt::RayonThreads> {
    match count {
        Some(count @ 1..=1024) => Ok(glimt::RayonThreads::new(count)),
        Some(_) => Err(PyValueError::new_err("threads must be from 1 to 1024")),
        None => Ok(glimt::RayonThreads::default()),
    }
}

fn isa() -> PyResult<glimt::Isa> {
    glimt::Isa::from_env().map_err(|error| PyValueError::new_err(error.to_string()))
}

#[pyfunction]
fn command(arguments: Vec<OsString>) -> u8 {
    glimt_cli::run(arguments)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("EXAMPLES", Vec::from_iter(glimt::examples::ALL.iter().map(|example| example.0)))?;
    module.add("COLUMNS", glimt::Columns::NAMES)?;
    module.add("Error", module.py().get_type::<Error>())?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<editing::Changes>()?;
    module.add_class::<editing::Editing>()?;
    module.add_class::<pictures::Studio>()?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(arrays::pairs, module)?)?;
    module.add_function(wrap_pyfunction!(arrays::counts, module)?)?;
    module.add_function(wrap_pyfunction!(arrays::gravity, module)?)
}
