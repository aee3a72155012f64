//! A scene: opening it, running it, and its particles and layers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use glimt::doc::Paused;
use glimt::effect::Particles;
use glimt::glam::{DVec3, Quat, Vec3};
use glimt::scene::Transform;
use glimt::vector::Shape;
use glimt::{Folder, SceneSettings, Settings};
use numpy::{IntoPyArray, PyReadonlyArrayDyn};
use pyo3::exceptions::{PyKeyError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::arrays::copied;
use crate::{Error, parsed, raised};

/// Long work takes the GIL back this often, to see whether Ctrl-C was pressed.
const ATTENTION: Duration = Duration::from_millis(50);

#[pyclass]
pub struct Scene {
    /// Never locked: the class's own borrow check keeps threads apart, and this only makes it `Sync`.
    scene: Mutex<glimt::Scene>,
    pub open: Option<Paused>,
    pub seed: u64,
}

/// Calls `work` without the GIL until it returns false, or a signal's handler raises.
pub fn attentively(py: Python, mut work: impl FnMut() -> Result<bool, glimt::Error> + Send) -> PyResult<()> {
    let mut turn = || {
        let start = Instant::now();
        while start.elapsed() < ATTENTION {
            if !work()? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    while py.detach(&mut turn).map_err(raised)? {
        py.check_signals()?;
    }
    Ok(())
}

impl Scene {
    fn with(
        seed: u64,
        threads: Option<usize>,
        folder: Folder,
        open: impl FnOnce(SceneSettings) -> Result<glimt::Scene, glimt::Error>,
    ) -> PyResult<Self> {
        let world = Settings {
            seed,
            threads: Box::new(crate::threads_of(threads)?),
            isa: crate::isa()?,
            ..Settings::default()
        };
        let scene =
            open(SceneSettings { world, library: Arc::new(folder), ..SceneSettings::default() }).map_err(raised)?;
        scene
            .problems()
            .into_iter()
            .next()
            .map_or(Ok(Self { scene: scene.into(), open: None, seed }), |problem| Err(raised(problem)))
    }

    /// Whether or not a transaction is open.
    pub fn any(&mut self) -> &mut glimt::Scene {
        self.scene.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn settled(&mut self) -> PyResult<&mut glimt::Scene> {
        if self.open.is_some() {
            Err(PyRuntimeError::new_err("this must wait until the `with scene.edit()` block has ended"))
        } else {
            Ok(self.any())
        }
    }

    fn layer(&mut self, node: &str) -> PyResult<&mut glimt::vector::Layer> {
        let scene = self.settled()?;
        let node = scene.node(node).map_err(raised)?;
        scene.graph_mut().layer_mut(node).ok_or_else(|| Error::new_err("that node is gone"))
    }

    /// A shape without points. An empty document checks its style.
    fn style(&mut self, style: &str) -> PyResult<Shape> {
        let (style, mut document) = (parsed(style)?, self.settled()?.format().document());
        let checked = document
            .edit("", |edit| edit.set(glimt::doc::Id::ROOT, "nodes", json!([{ "vectors": { "shapes": [style] } }])));
        checked.map_err(|error| {
            raised(glimt::Error { path: error.path.replace("nodes/0/vectors/shapes/0/", ""), ..error })
        })?;
        serde_json::from_value(style).map_err(|error| Error::new_err(error.to_string()))
    }
}

#[pymethods]
impl Scene {
    #[staticmethod]
    fn of_value(json: &str, folder: PathBuf, seed: u64, threads: Option<usize>) -> PyResult<Self> {
        let value = parsed(json)?;
        Self::with(seed, threads, Folder::new(folder), |settings| glimt::Scene::of_value(settings, value))
    }

    #[staticmethod]
    fn open(path: PathBuf, seed: u64, threads: Option<usize>) -> PyResult<Self> {
        Self::with(seed, threads, Folder::of(&path).0, |settings| glimt::open_in(&path, settings))
    }

    #[staticmethod]
    fn example(name: &str, seed: u64, threads: Option<usize>) -> PyResult<Self> {
        Self::with(seed, threads, Folder::new("").reading_with(glimt::examples::read), |settings| {
            glimt::open_in(Path::new(&format!("{name}.jsonc")), settings)
        })
    }

    /// What was left out of its files.
    fn warnings(&mut self) -> Vec<String> {
        self.any().library().warnings().iter().map(ToString::to_string).collect()
    }

    fn problems(&mut self) -> PyResult<Vec<String>> {
        Ok(self.settled()?.problems().iter().map(ToString::to_string).collect())
    }

    fn time(&mut self) -> f64 {
        self.any().time()
    }

    fn state_hash(&mut self) -> String {
        format!("{:016x}", self.any().world().state_hash())
    }

    fn step(&mut self, py: Python, count: u64) -> PyResult<()> {
        let (scene, mut steps) = (self.settled()?, 0..count);
        attentively(py, || Ok(steps.next().map(|_| scene.step()).is_some()))
    }

    fn advance(&mut self, py: Python, mut seconds: f64) -> PyResult<()> {
        let scene = self.settled()?;
        // In parts that are exact in both ticks and binary, so that they add up to the whole.
        attentively(py, || {
            let part = seconds.min(1.0 / 32.0);
            scene.advance(part);
            seconds -= part;
            Ok(seconds > 0.0)
        })
    }

    fn seek(&mut self, py: Python, seconds: f64) -> PyResult<()> {
        let (scene, mut scrub) = (self.settled()?, glimt_export::Scrub::default());
        scrub.go_to(Some(seconds));
        attentively(py, || scrub.work(scene).map(|()| scrub.goal().is_some()))
    }

    fn restart(&mut self) -> PyResult<()> {
        self.settled().map(glimt::Scene::restart)
    }

    fn set_parameter(&mut self, node: Option<&str>, name: &str, json: &str) -> PyResult<()> {
        self.settled()?.set_parameter(node, name, &parsed(json)?).map_err(raised)
    }

    fn set_pose(
        &mut self,
        node: &str,
        position: Option<[f64; 3]>,
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
    ) -> PyResult<()> {
        let scene = self.settled()?;
        let node = scene.node(node).map_err(raised)?;
        let own = scene.graph().transform(node).unwrap_or(Transform::IDENTITY);
        let (position, rotation, scale) = (
            position.map_or(own.position, DVec3::from),
            rotation.map_or(own.rotation, Quat::from_array),
            scale.map_or(own.scale, Vec3::from),
        );
        let is_usable = position.is_finite() && rotation.length_squared().is_normal() && scale.is_finite();
        is_usable
            .then(|| scene.set_pose(node, Transform { position, rotation, scale }))
            .ok_or_else(|| PyValueError::new_err("a pose must be finite, and its rotation not zero"))
    }

    /// Each column flat, with how many numbers a particle has there.
    fn columns<'py>(
        &mut self,
        py: Python<'py>,
        node: Option<&str>,
        group: &str,
        names: Vec<String>,
    ) -> PyResult<Vec<(Bound<'py, PyAny>, usize)>> {
        let scene = self.settled()?;
        let (instance, group) = scene.group(node, group).map_err(raised)?;
        let columns = scene.world().columns(instance, group);
        let column = |name: &String| match name.as_str() {
            "id" => Ok((columns.ids().to_vec().into_pyarray(py).into_any(), 1)),
            "position" => Ok((columns.positions().into_flattened().into_pyarray(py).into_any(), 3)),
            _ => columns
                .get(name)
                .map(|(numbers, each)| (numbers.into_pyarray(py).into_any(), each))
                .ok_or_else(|| PyKeyError::new_err(name.clone())),
        };
        names.iter().map(column).collect()
    }

    /// Returns the id of the first.
    fn add_particles(
        &mut self,
        node: Option<&str>,
        group: &str,
        given: HashMap<String, PyReadonlyArrayDyn<f32>>,
        ids: Vec<u64>,
    ) -> PyResult<u64> {
        let column = |name: &str| given.get(name).map_or(Ok(&[][..]), |array| array.as_slice());
        let particles = Particles {
            positions: column("position")?.as_chunks().0,
            velocities: column("velocity")?.as_chunks().0,
            ids: &ids,
            colors: column("color")?.as_chunks().0,
            scales: column("scale")?,
            masses: column("mass")?,
            angles: column("angle")?,
            frames: column("frame")?,
            spins: column("spin")?,
            ages: column("age")?,
            lifetimes: column("lifetime")?,
        };
        let scene = self.settled()?;
        let (instance, group) = scene.group(node, group).map_err(raised)?;
        scene.world_mut().add_particles(instance, group, &particles).map_err(raised)
    }

    fn events(&mut self) -> PyResult<String> {
        let events = self.settled()?.world().events().iter().map(|event| {
            let (position, velocity, normal) = (event.position.to_array(), event.velocity.to_array(), event.normal.to_array());
            json!({ "kind": event.kind, "group": event.group, "id": event.id, "time": event.time, "position": position, "velocity": velocity, "normal": normal, "speed": event.speed })
        });
        Ok(events.collect::<Value>().to_string())
    }

    fn add_shape(&mut self, node: &str, paths: Vec<PyReadonlyArrayDyn<f64>>, style: &str) -> PyResult<()> {
        let (style, mut paths) = (self.style(style)?, paths.iter().map(copied));
        let points = paths.next().transpose()?.unwrap_or_default();
        let shape = Shape { points, holes: paths.collect::<PyResult<_>>()?, ..style };
        self.layer(node).map(|layer| layer.push(shape))
    }

    fn add_segments(&mut self, node: &str, ends: PyReadonlyArrayDyn<f64>, style: &str) -> PyResult<()> {
        let (stroke, ends) =
            (self.style(style)?.stroke.unwrap_or_default(), ends.as_slice()?.as_chunks().0.as_chunks().0);
        self.layer(node).map(|layer| layer.add_segments(ends, &stroke))
    }

    fn clear_layer(&mut self, node: &str) -> PyResult<()> {
        self.layer(node).map(glimt::vector::Layer::clear)
    }

    fn write(&mut self, path: PathBuf) -> PyResult<()> {
        let text = glimt::doc::to_text(&self.settled()?.to_single_value().map_err(raised)?);
        glimt::Pending::of(&path, text).and_then(glimt::Pending::finish).map_err(raised)
    }
}
