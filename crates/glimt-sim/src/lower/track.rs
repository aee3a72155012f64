//! Evaluates interpolators.

use glimt_doc::Fault;
use glimt_kernel::{Float, units};

use super::color::{self, Rgba};
use super::layout::column;
use super::particle::Particle;
use super::scope::Scope;
use crate::effect::{Color, ColorDraws, ColorSpace, Graph, GraphInput, Interpolator, Parameter, Range};

type Channels = Vec<Float>;

/// Gives the one or two ends of a range field, as they are mixed.
type Ends<'a, T> = &'a dyn Fn(&Scope, &str, &Range<T>) -> Vec<Channels>;

enum Evaluated {
    Value(Channels),
    /// Between two ends, which is cheaper to pack as a colour than its value is.
    Ramp {
        from: Channels,
        to: Channels,
        t: Float,
    },
}

fn lerp(from: &[Float], to: &[Float], t: impl Fn(usize) -> Float) -> Channels {
    from.iter().zip(to).enumerate().map(|(channel, (from, &to))| from.lerp(to, t(channel))).collect()
}

impl Evaluated {
    fn value(self) -> Channels {
        match self {
            Self::Value(value) => value,
            Self::Ramp { from, to, t } => lerp(&from, &to, |_| t),
        }
    }
}

/// One interpolator of one particle.
struct Track<'a, T> {
    particle: &'a Particle<'a>,
    scope: Scope<'a>,
    ends: Ends<'a, T>,
    draw_per_channel: bool,
}

impl<T> Track<'_, T> {
    fn draw(&self, owner: &Scope, field: &str, range: &Range<T>) -> Channels {
        match &(self.ends)(owner, field, range)[..] {
            [from, to] => lerp(from, to, |channel| {
                let channel = if self.draw_per_channel { channel } else { 0 };
                self.particle.random(owner, &format!("{field} {channel}"))
            }),
            one => one[0].clone(),
        }
    }

    fn evaluate(&self, field: &str, interpolator: &Interpolator<T>) -> Evaluated {
        let own = self.scope.child(field);
        match interpolator {
            Interpolator::Fixed(range) => Evaluated::Value(self.draw(&self.scope, field, range)),
            Interpolator::Linear { from, to } => Evaluated::Ramp {
                from: self.draw(&own, "from", from),
                to: self.draw(&own, "to", to),
                t: self.particle.life,
            },
            Interpolator::Graph(graph) => self.graph(&own, graph),
        }
    }

    fn input(&self, scope: &Scope, graph: &Graph<T>) -> Float {
        let particle = self.particle;
        let mut x = match (graph.input, graph.input.parameter()) {
            (_, Some(parameter)) => particle.parameter(parameter) / parameter.unit(),
            (GraphInput::Age, _) => particle.age,
            (GraphInput::Speed, _) => particle.velocity.length(),
            (GraphInput::SpeedSquared, _) => particle.velocity.dot(particle.velocity),
            _ => particle.life,
        };
        let vary = |field, most| {
            let most = scope.number(field, most);
            (-most).lerp(most, particle.random(scope, field))
        };
        if let Some(most) = graph.offset_variation {
            x = x + vary("offset_variation", most);
        }
        if let Some(most) = graph.scale_variation {
            x = x * (vary("scale_variation", most) + 1.0);
        }
        x
    }

    fn graph(&self, scope: &Scope, graph: &Graph<T>) -> Evaluated {
        if let Some(index) = graph.keys.windows(2).position(|pair| pair[1].at < pair[0].at) {
            scope.reject(
                &format!("keys/{}/at", index + 1),
                Fault::OutOfRange,
                "keys must be in rising order of \"at\"",
            );
        }
        let keys = graph.keys.iter().enumerate();
        let at: Vec<_> = keys.clone().map(|(index, key)| scope.number(&format!("keys/{index}/at"), key.at)).collect();
        let ends: Vec<_> =
            keys.map(|(index, key)| (self.ends)(scope, &format!("keys/{index}/value"), &key.value)).collect();

        let mut x = self.input(scope, graph);
        if graph.looping {
            x = wrap(x, at[0], (at[at.len() - 1] - at[0]).max(1e-20));
        }
        let shares: Vec<_> = at.windows(2).map(|at| ramp(x, at[0], 1.0 / (at[1] - at[0]).max(1e-20))).collect();
        let curve = |end: usize| {
            let values: Vec<_> = ends.iter().map(|ends| &ends[end.min(ends.len() - 1)]).collect();
            if let ([from, to], &[t]) = (&values[..], &shares[..]) {
                return Evaluated::Ramp { from: from.to_vec(), to: to.to_vec(), t };
            }
            // Every segment adds the part of its rise that the input has passed, so nothing is searched for.
            Evaluated::Value(values.windows(2).zip(&shares).fold(values[0].clone(), |sum, (pair, &share)| {
                (0..sum.len()).map(|channel| (pair[1][channel] - pair[0][channel]) * share + sum[channel]).collect()
            }))
        };
        if ends.iter().all(|ends| ends.len() == 1) {
            return curve(0);
        }
        let band = self.particle.random(scope, "band");
        Evaluated::Value(lerp(&curve(0).value(), &curve(1).value(), |_| band))
    }
}

/// Which interpolators to run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tracks {
    All,
    /// Those that change during a life.
    Changing,
    /// Of those, the ones that do not read their own parameter, and so can run twice in a step.
    Repeatable,
}

impl Tracks {
    fn include<T>(self, interpolator: &Interpolator<T>, parameter: Option<Parameter>) -> bool {
        match interpolator {
            Interpolator::Fixed(_) => self == Self::All,
            Interpolator::Graph(graph) if parameter.is_some() && graph.input.parameter() == parameter => {
                self != Self::Repeatable
            }
            _ => true,
        }
    }
}

impl Particle<'_> {
    pub(super) fn interpolate_parameters(&mut self, tracks: Tracks) {
        for parameter in Parameter::ALL {
            let interpolator = self.scope.effect.groups[self.group].interpolator(parameter);
            let Some(interpolator) = interpolator.filter(|&found| tracks.include(found, Some(parameter))) else {
                continue;
            };
            let ends = |scope: &Scope, field: &str, range: &Range<f32>| {
                scope.numbers(field, range.values()).into_iter().map(|end| vec![end * parameter.unit()]).collect()
            };
            let track = Track { particle: self, scope: self.scope.clone(), ends: &ends, draw_per_channel: false };
            let value = track.evaluate(parameter.name(), interpolator).value()[0];
            self.set_parameter(parameter, value);
        }
    }

    pub(super) fn interpolate_color(&mut self, tracks: Tracks) {
        let group = &self.scope.effect.groups[self.group];
        let Some(interpolator) = group.color.as_ref().filter(|&found| tracks.include(found, None)) else { return };
        let ends = |scope: &Scope, field: &str, range: &Range<Color>| {
            let numbers: Vec<_> = range.values().iter().flat_map(|color| color.to_floats()).collect();
            let mixed = |srgb: &[Float]| match (group.color_space, Rgba::new(srgb).to_linear()) {
                (ColorSpace::Linear, Rgba { r, g, b, a }) => vec![r, g, b, a],
                (ColorSpace::Srgb, _) => srgb.to_vec(),
            };
            scope.numbers(field, &numbers).chunks(4).map(mixed).collect()
        };
        let draw_per_channel = group.color_draws == ColorDraws::PerChannel;
        let track = Track { particle: self, scope: self.scope.clone(), ends: &ends, draw_per_channel };
        let (low, high) = match track.evaluate("color", interpolator) {
            Evaluated::Ramp { from, to, t } if !from.iter().chain(&to).any(|end| end.0.varies()) => {
                color::pack_between(&from, &to, t)
            }
            other => color::pack(Rgba::new(&other.value())),
        };
        self.set_word(column::COLOR[0], low.0);
        self.set_word(column::COLOR[1], high.0);
    }
}

units! {
    pub(crate) static UNITS;

    fn ramp(x: Float; start: Float, slope: Float) -> (Float) {
        ((x - start) * slope).clamp(0.0, 1.0)
    }

    fn wrap(x: Float; start: Float, period: Float) -> (Float) {
        x - ((x - start) / period).floor() * period
    }
}
