use glimt_doc::Fault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::Constant;
use crate::extend::{Control, Curve, Scope, Tick};

/// A `value` that goes from key to key: a number, a vector or a colour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Keyframes {
    /// In rising order of `at`, and all of one type.
    #[schemars(length(min = 1, max = 256))]
    pub keys: Vec<Keyframe>,
    /// What `at` measures. Without it, the instance's seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<f32>,
    /// Curves through the keys, which never overshoot them, in place of straight lines.
    #[serde(default)]
    pub smooth: bool,
    /// Repeats the stretch from the first key to the last.
    #[serde(default)]
    pub looping: bool,
}

/// A point of a curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Keyframe {
    /// The input.
    pub at: f32,
    /// The value there.
    pub value: Constant,
}

impl Control for Keyframes {
    fn kind() -> &'static str {
        "curve"
    }

    fn run(&self, scope: &Scope, tick: &mut Tick) {
        let field = |index: usize| format!("keys/{index}/value");
        let values: Vec<_> =
            self.keys.iter().enumerate().map(|(index, key)| scope.value(&field(index), key.value)).collect();
        let kind = values[0].kind();
        if let Some(index) = values.iter().position(|value| value.kind() != kind) {
            let message =
                format!("expected {} like the first key, found {}", kind.in_words(), values[index].kind().in_words());
            return scope.reject(&field(index), Fault::WrongType, message);
        }
        let at: Vec<_> = self.keys.iter().map(|key| key.at).collect();
        let curve = Curve::new(scope, &at, values.iter().map(|value| value.parts()).collect());
        let input = match self.input {
            Some(input) => scope.number("input", input),
            None => tick.integral("seconds", 1.0.into(), self.looping.then(|| curve.span())),
        };
        let parts = curve.value(if self.looping { curve.wrapped(input) } else { input }, self.smooth);
        tick.output("value", kind.value(|part| parts[part]));
    }
}
