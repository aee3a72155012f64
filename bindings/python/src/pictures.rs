//! Drawing to arrays and files.

use std::io::Cursor;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use glimt::effect::Color;
use glimt::render::{Camera, Framing, Gpu, Offscreen, Stage, image};
use glimt::scene::Look;
use glimt_export::{Job, Progress};
use numpy::IntoPyArray;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::arrays::Flat;
use crate::scene::Scene;

/// The eye, the target, up, the field of view and any height.
type Lens = ([f64; 3], [f64; 3], [f64; 3], f32, Option<f64>);

fn failed(error: impl std::fmt::Display) -> PyErr {
    PyRuntimeError::new_err(format!("{error:#}"))
}

/// That of all scenes, since opening one takes long.
fn gpu() -> PyResult<Gpu> {
    static SHARED: Mutex<Option<Gpu>> = Mutex::new(None);
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    let gpu = shared.take().filter(|gpu| gpu.check().is_ok()).map_or_else(Gpu::headless, Ok).map_err(failed)?;
    Ok(shared.insert(gpu).clone())
}

/// Without a lens: the scene's own camera, or one that frames what is there, or else what is to come.
fn camera_for(scene: &mut glimt::Scene, seed: u64, lens: Option<Lens>, size: [u32; 2], seconds: f64) -> Camera {
    if let Some((eye, target, up, field_of_view, height)) = lens {
        return Camera { eye: eye.into(), target: target.into(), up: up.into(), field_of_view, height };
    }
    Camera::of(scene).unwrap_or_else(|| {
        let mut framing = Framing::default();
        match framing.observe(scene) > 0.0 || scene.instances().next().is_none() {
            true => framing.camera(size),
            false => {
                Stage::new(&mut scene.copier()(glimt::Settings { seed, ..Default::default() }))
                    .survey(seconds, size, |_| true)
                    .0
            }
        }
    })
}

/// Draws one scene, and keeps its pipelines and textures from picture to picture.
#[pyclass]
#[derive(Default)]
pub struct Studio {
    /// With its size, and the revision whose textures it has.
    offscreen: Mutex<Option<(Offscreen, [u32; 2], u64)>>,
    warnings: Vec<String>,
}

impl Studio {
    fn capture(
        &mut self,
        scene: &mut Scene,
        size: [u32; 2],
        lens: Option<Lens>,
        transparent: bool,
    ) -> PyResult<image::RgbaImage> {
        let (seed, scene, kept) =
            (scene.seed, scene.settled()?, self.offscreen.get_mut().unwrap_or_else(PoisonError::into_inner));
        kept.take_if(|kept| kept.1 != size);
        let (offscreen, _, revision) = match kept {
            Some(kept) => kept,
            None => kept.insert((Offscreen::new(&gpu()?, size).map_err(failed)?, size, u64::MAX)),
        };
        if std::mem::replace(revision, scene.document().revision()) != *revision {
            self.warnings.extend(
                offscreen
                    .renderer
                    .load_scene_textures(scene, Path::new(""))
                    .iter()
                    .map(|(_, warning)| warning.to_string()),
            );
        }
        let look @ Look { background: Color([r, g, b, _]), .. } = scene.look().unwrap_or_default();
        (offscreen.renderer.look, offscreen.renderer.dither) =
            (transparent.then_some(Look { background: Color([r, g, b, 0]), ..look }), !transparent);
        let camera = camera_for(scene, seed, lens, size, 0.0);
        let picture = offscreen.capture(scene, &camera);
        self.warnings.extend(offscreen.renderer.take_warnings());
        picture.inspect_err(|_| *kept = None).map_err(failed)
    }
}

#[pymethods]
impl Studio {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn pixels<'py>(
        &mut self,
        py: Python<'py>,
        scene: &mut Scene,
        size: [u32; 2],
        lens: Option<Lens>,
        transparent: bool,
    ) -> PyResult<Flat<'py, u8>> {
        Ok(py.detach(|| self.capture(scene, size, lens, transparent))?.into_raw().into_pyarray(py))
    }

    /// Also writes it, if there is a path.
    fn png(
        &mut self,
        py: Python,
        scene: &mut Scene,
        size: [u32; 2],
        lens: Option<Lens>,
        transparent: bool,
        path: Option<&str>,
    ) -> PyResult<Vec<u8>> {
        let mut bytes = Cursor::new(Vec::new());
        py.detach(|| {
            self.capture(scene, size, lens, transparent)?.write_to(&mut bytes, image::ImageFormat::Png).map_err(failed)
        })?;
        path.map_or(Ok(()), |path| glimt::Pending::of(path.as_ref(), bytes.get_ref())?.finish())
            .map_err(crate::raised)?;
        Ok(bytes.into_inner())
    }

    fn film(
        &mut self,
        py: Python,
        scene: &mut Scene,
        path: &str,
        size: [u32; 2],
        lens: Option<Lens>,
        options: (bool, f64, f64),
    ) -> PyResult<()> {
        let (transparent, duration, fps) = options;
        let job = Job {
            time: Some(0.0),
            duration: Some(duration),
            fps,
            size: Some(size),
            transparent,
            ..Job::new(path.parse().map_err(PyValueError::new_err)?)
        };
        job.check().map_err(PyValueError::new_err)?;
        let (seed, scene, mut signal) = (scene.seed, scene.settled()?, Ok(()));
        let outcome = py.detach(|| {
            let job = Job { camera: Some(camera_for(scene, seed, lens, size, duration)), ..job };
            let goes_on = &mut |progress| {
                match progress {
                    Progress::Warning(warning) => self.warnings.push(warning),
                    Progress::Work(..) => signal = Python::attach(|py| py.check_signals()),
                }
                signal.is_ok()
            };
            job.run(&gpu()?, (scene, Path::new("")), || anyhow::bail!("it is no loop"), goes_on).map_err(failed)
        });
        signal.and(outcome)
    }
}
