//! Transactions and changes. Paths start from the scene, or from the effect that is all of it.

use glimt::doc::{Change, Document, Filter, Id, Spot, Subscription, Transaction, path};
use glimt::{Error, Fault};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::scene::Scene;
use crate::{parsed, raised};

#[pyclass]
pub struct Changes(Subscription);

/// The calls on a scene's document.
#[pyclass]
pub struct Editing;

fn item_at(document: &Document, top: Id, path: &str) -> Result<Id, Error> {
    Some(document.locate(top, path))
        .filter(|found| found.1.is_empty())
        .map(|found| found.0)
        .ok_or_else(|| Error::new(Fault::Missing, path, "there is no such item"))
}

/// Goes on with the open transaction.
fn within<T>(scene: &mut Scene, edit: impl FnOnce(&mut Transaction, Id) -> Result<T, Error>) -> PyResult<T> {
    let (paused, top) =
        (scene.open.take().ok_or_else(|| PyRuntimeError::new_err("the transaction has ended"))?, scene.any().top());
    let mut document = scene.any().document_mut();
    let mut transaction = paused.resume(&mut document);
    let (outcome, paused) = (edit(&mut transaction, top), transaction.pause());
    drop(document);
    scene.open = Some(paused);
    outcome.map_err(raised)
}

#[pymethods]
impl Editing {
    #[staticmethod]
    fn begin(scene: &mut Scene, label: &str) -> PyResult<()> {
        let paused = scene.settled()?.document_mut().begin(label).pause();
        scene.open = Some(paused);
        Ok(())
    }

    #[staticmethod]
    fn end(scene: &mut Scene, commits: bool) -> PyResult<()> {
        let Some(paused) = scene.open.take() else { return Ok(()) };
        let mut document = scene.any().document_mut();
        let transaction = paused.resume(&mut document);
        if commits { transaction.commit().map(drop).map_err(raised) } else { Ok(()) }
    }

    #[staticmethod]
    fn get(scene: &mut Scene, path: &str) -> PyResult<Option<String>> {
        let scene = &*scene.any();
        let (top, document) = (scene.top(), scene.document());
        let value = match document.locate(top, path) {
            (item, "") if item == top => Some(scene.to_single_value().map_err(raised)?),
            (item, "") => Some(document.to_value(item).map_err(raised)?),
            (item, field) if document.item_at(item, field, 0).is_some() => Some(
                document
                    .items(item, field)
                    .map(|inner| document.to_value(inner))
                    .collect::<Result<_, _>>()
                    .map_err(raised)?,
            ),
            (item, field) => document.get(item, field),
        };
        Ok(value.map(|value| value.to_string()))
    }

    #[staticmethod]
    fn set(scene: &mut Scene, path: &str, json: &str) -> PyResult<()> {
        let value = parsed(json)?;
        within(scene, |edit, top| match edit.locate(top, path) {
            (item, "") if item == top => Err(Error::new(Fault::Unsupported, "", "a path is needed")),
            (item, field) => edit.set(item, field, value),
        })
    }

    #[staticmethod]
    fn remove(scene: &mut Scene, path: &str) -> PyResult<()> {
        within(scene, |edit, top| match edit.locate(top, path) {
            (item, "") => edit.remove(item),
            (item, field) => edit.unset(item, field),
        })
    }

    #[staticmethod]
    fn insert(scene: &mut Scene, list: &str, json: &str, index: Option<usize>) -> PyResult<String> {
        let value = parsed(json)?;
        within(scene, |edit, top| {
            let (parent, list) = edit.locate(top, list);
            let (item, at) = (edit.insert(parent, list, index, value)?, path::join(&edit.path_from(top, parent), list));
            Ok(path::join(&at, edit.spot(item).map_or(0, |spot| spot.index)))
        })
    }

    #[staticmethod]
    fn relocate(scene: &mut Scene, path: &str, list: &str, index: Option<usize>) -> PyResult<()> {
        within(scene, |edit, top| {
            let (item, (parent, list)) = (item_at(edit, top, path)?, edit.locate(top, list));
            edit.move_to(item, parent, list, index)
        })
    }

    #[staticmethod]
    fn travel(scene: &mut Scene, is_back: bool) -> PyResult<Option<String>> {
        if is_back { scene.settled()?.undo() } else { scene.settled()?.redo() }.map_err(raised)
    }

    #[staticmethod]
    fn subscribe(scene: &mut Scene, under: &str, kinds: Vec<String>, fields: Vec<String>) -> PyResult<Changes> {
        let scene = scene.settled()?;
        let filter = Filter::all().under(item_at(scene.document(), scene.top(), under).map_err(raised)?);
        let filter = fields.into_iter().fold(kinds.into_iter().fold(filter, Filter::kind), Filter::field);
        Ok(Changes(scene.document_mut().subscribe(filter)))
    }
}

#[pymethods]
impl Changes {
    fn take(&self, scene: &mut Scene) -> Option<String> {
        let (set, top, document) = (self.0.take()?, scene.any().top(), scene.any().document());
        let place =
            |spot: &Spot| path::join(&path::join(&document.path_from(top, spot.parent), &spot.list), spot.index);
        let tell = |change: &Change| {
            let path = path::join(&document.path_from(top, change.item()), change.field());
            let (kind, path, before, after) = match change {
                Change::Set { .. } => ("set", path, change.before(), change.after()),
                Change::Insert { .. } => ("insert", path, None, change.after()),
                Change::Remove { from, .. } if document.contains(from.parent) => {
                    ("remove", place(from), change.before(), None)
                }
                Change::Move { from, to, .. } => ("move", path, Some(place(from).into()), Some(place(to).into())),
                _ => return None,
            };
            Some(json!([kind, path, before, after]))
        };
        Some(
            json!([set.revision, set.label, set.origin, set.changes.iter().filter_map(tell).collect::<Value>()])
                .to_string(),
        )
    }
}
