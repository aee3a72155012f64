//! Evaluates interpolators.

use glimt_kernel::Float;
use glimt_kernel::expression::Kind;

use super::color::{self, Rgba};
use super::curve::Curve;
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
        let driven = scope.evaluated("input", Some(Kind::Number)).map(|value| value.parts()[0].clamp(-1e9, 1e9));
        let mut x = driven.unwrap_or_else(|| match (graph.input, graph.input.parameter()) {
            (_, Some(parameter)) => particle.parameter(parameter) / parameter.unit(),
            (GraphInput::Age, _) => particle.age,
            (GraphInput::Speed, _) => particle.velocity.length(),
            (GraphInput::SpeedSquared, _) => particle.velocity.dot(particle.velocity),
            _ => particle.life,
        });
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
        let at: Vec<_> = graph.keys.iter().map(|key| key.at).collect();
        let keys = graph.keys.iter().enumerate();
        let ends: Vec<_> =
            keys.map(|(index, key)| (self.ends)(scope, &format!("keys/{index}/value"), &key.value)).collect();
        let x = self.input(scope, graph);
        let curve = |end: usize| {
            let curve = Curve::new(scope, &at, ends.iter().map(|ends| ends[end.min(ends.len() - 1)].clone()).collect());
            let x = if graph.looping { curve.wrapped(x) } else { x };
            match curve.as_ramp(x).filter(|_| !graph.smooth) {
                Some((from, to, t)) => Evaluated::Ramp { from: from.into(), to: to.into(), t },
                None => Evaluated::Value(curve.value(x, graph.smooth)),
            }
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
    /// All that do not read their own parameter.
    Independent,
}

impl Particle<'_> {
    /// Whether the interpolator in a field of the group is among `tracks`.
    fn runs<T>(&self, tracks: Tracks, field: &str, interpolator: &Interpolator<T>) -> bool {
        let mut names = self.scope.names_in(field);
        match interpolator {
            Interpolator::Fixed(Range::One(_)) if !names.is_empty() => {}
            Interpolator::Fixed(_) if matches!(tracks, Tracks::Changing | Tracks::Repeatable) => return false,
            Interpolator::Graph(graph) => names.extend(graph.input.parameter().map(|input| input.name().into())),
            _ => {}
        }
        matches!(tracks, Tracks::All | Tracks::Changing) || names.iter().all(|name| name != field)
    }

    pub(super) fn interpolate_parameters(&mut self, tracks: Tracks) {
        for parameter in Parameter::ALL {
            let interpolator = self.scope.effect.groups[self.group].interpolator(parameter);
            let Some(interpolator) = interpolator.filter(|&found| self.runs(tracks, parameter.name(), found)) else {
                continue;
            };
            let ends = |scope: &Scope, field: &str, range: &Range<f32>| {
                scope.numbers(field, range.values()).into_iter().map(|end| vec![end * parameter.unit()]).collect()
            };
            let track = Track { particle: self, scope: self.view(), ends: &ends, draw_per_channel: false };
            let value = track.evaluate(parameter.name(), interpolator).value()[0];
            self.set_parameter(parameter, value);
        }
    }

    pub(super) fn color_changes(&self) -> bool {
        let color = &self.scope.effect.groups[self.group].color;
        color.as_ref().is_some_and(|interpolator| self.runs(Tracks::Changing, "color", interpolator))
    }

    pub(super) fn interpolate_color(&mut self, tracks: Tracks) {
        let group = &self.scope.effect.groups[self.group];
        let Some(interpolator) = group.color.as_ref().filter(|&found| self.runs(tracks, "color", found)) else {
            return;
        };
        let ends = |scope: &Scope, field: &str, range: &Range<Color>| {
            let mixed =
                |srgb: &[Float]| Rgba::new(srgb).converted(ColorSpace::Srgb, group.color_space).channels().into();
            scope.colors(field, range.values()).chunks(4).map(mixed).collect()
        };
        let draw_per_channel = group.color_draws == ColorDraws::PerChannel;
        let track = Track { particle: self, scope: self.view(), ends: &ends, draw_per_channel };
        match (track.evaluate("color", interpolator), self.kept_tint()) {
            (Evaluated::Ramp { from, to, t }, None) if !from.iter().chain(&to).any(|end| end.0.varies()) => {
                self.set_packed_color(color::pack_between(&from, &to, t))
            }
            (other, None) => self.set_color(Rgba::new(&other.value())),
            (other, Some(tint)) => self.set_color(Rgba::new(&other.value()).times(tint)),
        }
    }
}
