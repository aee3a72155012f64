//! Expressions against the same formulas in Rust.

use glimt_kernel::expression::{Expression, MAX_LEN, Mistake, Names, Value};
use glimt_kernel::trace;
use proptest::prelude::*;

struct Known;

impl Names for Known {
    fn value(&self, name: &str) -> Option<Value> {
        match name {
            "two" => Some(Value::Number(2.0.into())),
            "other.way" => Some(Value::Vector([1.0, 2.0, 2.0].into())),
            _ => None,
        }
    }

    fn known(&self) -> Vec<String> {
        vec!["two".into(), "other.way".into()]
    }
}

/// Constants fold through the same operations that particles run.
fn evaluate(text: &str) -> Result<f32, Mistake> {
    let expression = Expression::parse(text)?;
    trace(|| expression.number(&Known).map(|value| f32::from_bits(value.0.constant_bits().unwrap()))).1
}

#[test]
fn operators_and_functions_have_their_usual_meanings() {
    let cases = [
        ("1 + two * 3 - 8 / 4 / two", 6.0),
        ("-two^2 + 2^3^2 + 2^-1", 508.5),
        ("(1 + 2) * -(.5e1)", -15.0),
        ("-7 % 3", 2.0),
        ("1 < 2 && !(3 <= 2) || false ? 10 : 20", 10.0),
        ("two == 1 ? 1 : two != 2 ? 2 : 3", 3.0),
        ("other.way.y + length(other.way)", 5.0),
        ("dot(cross([1, 0, 0], [0, 1, 0]), other.way / 2 + 1)", 2.0),
        ("(two * normalize(other.way)).x + max(other.way, 1.5).x", 2.0 / 3.0 + 1.5),
        ("sin(pi / 6) + cos(tau) + tan(pi / 4)", 2.5),
        ("exp(log(7)) + sqrt(9) + pow(9, 0.5) + (-2)^3 + (-1)^11", 4.0),
        ("floor(-1.5) + ceil(1.2) + fract(2.25) + abs(-3) + sign(-4) + sign(0)", 2.25),
        ("clamp(5, 0, 2) + min(1, 2) + mix(2, 4, 0.25) + step(1, 1) + smoothstep(0, 4, 2)", 7.0),
        ("round(degrees(atan2(1, -1))) + round(2.5) + radians(180) / pi", 139.0),
        ("#ff000080.r + hsv(1 / 3, 1, 0.5).g + rgb(0, 0, 1, 0.25).a + (#fff * 0.5).b", 2.25),
        ("1 / 0 + sqrt(-1) + (-8)^0.5 + length(normalize([0, 0, 0])) + 5 % 0 + 0^0", 6.0),
    ];
    for (text, expected) in cases {
        let found = evaluate(text).unwrap();
        assert!((found - expected).abs() < 1e-5, "{text} is {found}, not {expected}");
    }
}

#[test]
fn a_mistake_names_its_cause_and_place() {
    let cases = [
        ("", 0, "expected a value, found the end"),
        ("1 + * 2", 4, "found \"*\""),
        ("sin(1", 5, "expected \",\" or \")\""),
        ("two two", 4, "expected an operator"),
        ("é + 1 $", 6, "'$' has no meaning"),
        ("1 + tow", 4, "did you mean \"two\""),
        ("sine(1)", 0, "did you mean \"sin\""),
        ("1 + length(2)", 4, "\"length\" cannot take a number"),
        ("other.way < 1", 10, "cannot take a vector and a number"),
        ("[1, 2].x", 0, "cannot take a number and a number"),
        ("other.way", 0, "expected a number, found a vector"),
        ("1.2.3", 0, "not a usable number"),
        ("1e99", 0, "not a usable number"),
    ];
    for (text, at, words) in cases {
        let mistake = evaluate(text).unwrap_err();
        assert!(mistake.at == at && mistake.message.contains(words), "{text}: {mistake:?}");
    }
}

#[test]
fn length_and_depth_are_limited() {
    assert!(evaluate(&" ".repeat(MAX_LEN + 1)).unwrap_err().message.contains("characters"));
    for deep in ["(".repeat(2000), "-".repeat(2000), "1+".repeat(2000) + "1", "two^".repeat(1000), "1?1:".repeat(1000)]
    {
        assert!(evaluate(&deep).unwrap_err().message.contains("deep"));
    }
}

/// Text with as few brackets as its meaning allows, the level that it binds at, and its value.
fn formula() -> impl Strategy<Value = (String, u8, f32)> {
    (1..9u8).prop_map(|digit| (digit.to_string(), 2, f32::from(digit))).prop_recursive(5, 30, 2, |inner| {
        (inner.clone(), 0..3usize, inner).prop_map(|(a, operator, b)| {
            let level = u8::from(operator == 2);
            let wrap =
                |part: &(String, u8, f32), least| if part.1 < least { format!("({})", part.0) } else { part.0.clone() };
            let text = format!("{} {} {}", wrap(&a, level), ["+", "-", "*"][operator], wrap(&b, level + 1));
            (text, level, [a.2 + b.2, a.2 - b.2, a.2 * b.2][operator])
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn precedence_is_that_of_arithmetic((text, _, expected) in formula()) {
        prop_assert_eq!(evaluate(&text), Ok(expected));
    }

    #[test]
    fn mutated_expressions_give_a_value_or_a_place(cuts in prop::collection::vec((0..200usize, 0..200usize, 0..9usize), 1..4)) {
        let mut text: Vec<_> = "two > 1 && !false ? mix(#f80, hsv(noise(other.way), 1, .5e1), 2^-two).r : curl([1, 2 % 3, -pi]).x / é".chars().collect();
        for (at, from, len) in cuts {
            let piece: Vec<_> = text.iter().copied().skip(from % text.len()).take(len).collect();
            let at = at % text.len();
            text.splice(at..=at, piece);
        }
        let result = evaluate(&text.iter().collect::<String>());
        prop_assert!(result.err().is_none_or(|mistake| mistake.at <= text.len()));
    }

    #[test]
    fn any_text_gives_a_value_or_a_place_in_it(text in "[-+*/^%()\\[\\],.?:<=!&| 0-9exé]{0,12}(two)?") {
        prop_assert!(evaluate(&text).err().is_none_or(|mistake| mistake.at <= text.chars().count()));
    }
}
