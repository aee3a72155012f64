//! Initializers and interpolators.

use glimt_doc::Error;
use glimt_sim::effect::{Color, Graph, GraphInput, Interpolator, Key, Parameter};

use crate::classes::{INPUTS, INTERPOLATORS, PARAMETERS};
use crate::objects::Object;
use crate::values::{FromText, range};

/// The parameter that an attribute names.
pub(crate) fn parameter(object: Object, id: &str) -> Option<Parameter> {
    object.choice(id, &PARAMETERS).map(|index| Parameter::ALL[index])
}

pub(crate) fn of_color(group: Object) -> Result<Option<Interpolator<Color>>, Error> {
    let Some(object) = group.target("color interpolator") else { return Ok(None) };
    interpolator(object, "Color", Color::hex(u32::MAX), &|color| color)
}

pub(crate) fn of_parameter(group: Object, parameter: Parameter) -> Result<Option<Interpolator<f32>>, Error> {
    let Some(object) = group.target(INTERPOLATORS[parameter as usize]) else { return Ok(None) };
    interpolator(object, "Float", 0.0, &|value| value / parameter.unit())
}

fn interpolator<T: FromText + PartialEq + Copy>(
    object: Object,
    prefix: &str,
    default: T,
    convert: &dyn Fn(T) -> T,
) -> Result<Option<Interpolator<T>>, Error> {
    let two = || object.array("values", [default; 2]).map(|values| values.map(convert));
    Ok(match object.class().strip_prefix(prefix) {
        Some("DefaultInitializer") => Some(Interpolator::constant(convert(object.get("value", default)?))),
        Some("RandomInitializer") => Some(Interpolator::Fixed(range(two()?))),
        Some("SimpleInterpolator") => two().map(|[from, to]| Some(Interpolator::linear(from, to)))?,
        Some("RandomInterpolator") => {
            let [a, b, c, d] = object.array("values", [default; 4])?.map(convert);
            Some(Interpolator::Linear { from: range([a, b]), to: range([c, d]) })
        }
        Some("GraphInterpolator") => graph(object, convert)?.map(Interpolator::Graph),
        _ => object.skip(&format!("it is not a {} interpolator that SPARK has", prefix.to_lowercase())),
    })
}

fn graph<T: FromText + PartialEq + Copy>(object: Object, convert: &dyn Fn(T) -> T) -> Result<Option<Graph<T>>, Error> {
    let (at, lower): (Vec<f32>, Vec<T>) = (object.list("graph keys")?, object.list("graph values")?);
    let upper = Some(object.list("graph values 2")?).filter(|upper| !upper.is_empty()).unwrap_or_else(|| lower.clone());
    if at.is_empty() || at.len() != lower.len() || at.len() != upper.len() {
        return Ok(object.skip("its graph does not have one value for each key"));
    }
    let input = match object.choice("interpolation type", &INPUTS) {
        Some(1) => GraphInput::Age,
        Some(2) => parameter(object, "interpolation param").unwrap_or(Parameter::Scale).into(),
        Some(3) => GraphInput::SpeedSquared,
        _ => GraphInput::Life,
    };
    let unit = input.parameter().map_or(1.0, Parameter::unit);
    let key = |index: usize| Key { at: at[index] / unit, value: range([lower[index], upper[index]].map(convert)) };
    let mut keys: Vec<_> = (0..at.len()).map(key).collect();
    keys.sort_by(|a, b| a.at.total_cmp(&b.at));
    if !object.file().is_of_controller_family {
        keys.dedup_by_key(|key| key.at);
    }
    let variation = |id| object.get(id, 0f32).map(|most| Some(most).filter(|&most| most != 0.0));
    Ok(Some(Graph {
        keys,
        input,
        smooth: false,
        looping: object.get("looping enabled", false)?,
        offset_variation: variation("offset variation")?.map(|most| most / unit),
        scale_variation: variation("scale variation")?,
    }))
}
