//! Initializers and interpolators.

use glimt_doc::spk::Scalar;
use glimt_sim::effect::{ColorDraws, ColorSpace, GraphInput, Group, Interpolator, Parameter, Range};

use super::{Exporter, Object, Values, undone};
use crate::classes::{INPUTS, PARAMETERS};

/// From degrees to radians, where the unit is that.
fn in_unit(value: f32, unit: f32) -> f32 {
    undone(value, value * unit, |stored| stored / unit)
}

impl Exporter<'_> {
    pub(super) fn color(&mut self, at: &str, group: &Group) -> Option<Scalar> {
        let color = group.color.as_ref()?;
        let (is_one, is_drawn) = match color {
            Interpolator::Fixed(range) => (range.values().len() == 1, range.values().len() > 1),
            Interpolator::Linear { from, to } => (false, from.values().len() + to.values().len() > 2),
            Interpolator::Graph(_) => (false, false),
        };
        self.differs(
            at,
            &[
                (!is_one && group.color_space != ColorSpace::Srgb, "color_space", "colours mix in sRGB"),
                (
                    is_drawn && group.color_draws != ColorDraws::PerChannel,
                    "color_draws",
                    "each channel has a draw of its own",
                ),
            ],
        );
        Some(self.interpolator(&format!("{at}/color"), "Color", color, |color| color))
    }

    pub(super) fn parameter(&mut self, at: &str, group: &Group, parameter: Parameter) -> Option<Scalar> {
        // A rotator does nothing in SPARK to a group without an angle.
        let is_turned =
            parameter == Parameter::Angle && group.modifiers.iter().any(|modifier| modifier.kind == "rotator");
        let interpolator =
            group.interpolator(parameter).or(Some(&Interpolator::Fixed(Range::One(0.0))).filter(|_| is_turned))?;
        Some(self.interpolator(&format!("{at}/{}", parameter.name()), "Float", interpolator, |value| {
            in_unit(value, parameter.unit())
        }))
    }

    fn interpolator<T: Values + Copy>(
        &mut self,
        at: &str,
        prefix: &str,
        interpolator: &Interpolator<T>,
        convert: impl Fn(T) -> T,
    ) -> Scalar {
        let new = |class: &str| Object::new(format!("{prefix}{class}"));
        let object = match interpolator {
            &Interpolator::Fixed(Range::One(value)) => new("DefaultInitializer").with("value", convert(value)),
            Interpolator::Fixed(range) => new("RandomInitializer").with("values", range.ends().map(convert)),
            &Interpolator::Linear { from: Range::One(from), to: Range::One(to) } => {
                new("SimpleInterpolator").with("values", [from, to].map(convert))
            }
            Interpolator::Linear { from, to } => {
                new("RandomInterpolator").with("values", [from, to].map(|range| range.ends().map(&convert)))
            }
            Interpolator::Graph(graph) => {
                self.lacks(
                    at,
                    &[(graph.input == GraphInput::Speed, "input", "graphs of speed, only of \"speed_squared\"")],
                );
                self.differs(at, &[(graph.smooth, "smooth", "keys are joined by straight lines")]);
                let (parameter, mut keys) = (graph.input.parameter(), Vec::<f32>::new());
                let unit = parameter.map_or(1.0, Parameter::unit);
                // SPARK would drop the second of two keys at one place.
                graph.keys.iter().for_each(|key| {
                    keys.push(in_unit(key.at, unit).max(keys.last().map_or(f32::MIN, |last| last.next_up())))
                });
                let ends = |end: usize| graph.keys.iter().map(|key| convert(key.value.ends()[end])).collect::<Vec<_>>();
                let input = match graph.input {
                    GraphInput::Life => 0,
                    GraphInput::Age => 1,
                    GraphInput::Speed | GraphInput::SpeedSquared => 3,
                    _ => 2,
                };
                new("GraphInterpolator")
                    .with("graph keys", keys)
                    .with("graph values", ends(0))
                    .with("graph values 2", ends(1))
                    .with("interpolation type", INPUTS[input])
                    .with("interpolation param", parameter.map(|parameter| PARAMETERS[parameter as usize]))
                    .with("looping enabled", graph.looping)
                    .with("scale variation", graph.scale_variation)
                    .with("offset variation", graph.offset_variation.map(|most| in_unit(most, unit)))
            }
        };
        self.add(object)
    }
}
