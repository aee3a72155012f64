use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use glimt_doc::path;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::Parameter;
use crate::extend::expression::{Expression, Mistake, Names, Value};
use crate::extend::{Float, Mask, Module, Neighbourhood, Pair, Particle, Scope, Vec3};

/// The functions that sum their argument over the neighbours.
const SUMS: [&str; 2] = ["sum", "mean"];

/// What every particle has, besides its parameters.
const OF_A_PARTICLE: [&str; 5] = ["position", "velocity", "age", "life", "radius"];

/// What only a pair has.
const OF_A_PAIR: [&str; 4] = ["offset", "direction", "distance", "distance_squared"];

/// A rule of your own between neighbours. In its expressions, `sum(...)` and `mean(...)` run over the particles
/// within the radius, and `count` is their number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PairRule {
    /// How far away a neighbour can be, in metres.
    #[schemars(range(min = 0))]
    pub radius: f32,
    /// The name of the neighbours' group. Without it, this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-refers-to" = "Group"))]
    pub group: Option<String>,
    /// A condition that a neighbour must also meet, such as `distance > 0`.
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// A vector in metres a second squared, such as `sum(-direction / distance)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accelerate: Option<String>,
    /// A vector in metres that the particle moves by in each step, without a change of velocity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub displace: Option<String>,
    /// Numbers to keep for each particle, by name. `scale`, `mass`, `angle`, `frame` and `spin` are its own. Any
    /// other can be used in the next step, and read by hosts.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = 32))]
    pub set: BTreeMap<String, String>,
    /// Numbers that the expressions can name and hosts can tune.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = 256))]
    pub constants: BTreeMap<String, f32>,
    /// Where the cells round a particle hold more than this many, an even sample stands for them all. About a third
    /// of those in the cells are neighbours.
    #[schemars(range(min = 128, max = 1_000_000))]
    pub crowd: u32,
}

impl Default for PairRule {
    fn default() -> Self {
        let (set, constants) = Default::default();
        Self {
            radius: 1.0,
            group: None,
            condition: None,
            accelerate: None,
            displace: None,
            set,
            constants,
            crowd: 4096,
        }
    }
}

/// The neighbour, inside a sum.
#[derive(Clone, Copy)]
struct Other<'a> {
    particle: &'a Particle<'a>,
    offset: Vec3,
    distance_squared: Float,
}

/// What the names in one field's expression mean. Lengths are in the module's own metres.
#[derive(Clone, Copy)]
struct Meaning<'a> {
    rule: &'a PairRule,
    scope: &'a Scope<'a>,
    field: &'a str,
    own: &'a Particle<'a>,
    other: Option<Other<'a>>,
}

impl Meaning<'_> {
    fn per_metre(&self) -> Float {
        1.0 / self.scope.placement().scale()
    }

    fn of_particle(&self, particle: &Particle, name: &str) -> Option<Value> {
        Some(match name {
            "position" => Value::Vector((particle.position - self.scope.placement().frame().origin) * self.per_metre()),
            "velocity" => Value::Vector(particle.velocity * self.per_metre()),
            "radius" => Value::Number(particle.radius() * self.per_metre()),
            _ => particle
                .value(self.scope, name)
                .or_else(|| self.rule.set.contains_key(name).then(|| Value::Number(particle.named(name))))?,
        })
    }

    fn of_pair(&self, Other { particle, offset, distance_squared }: Other, name: &str) -> Option<Value> {
        Some(match name {
            "offset" => Value::Vector(offset * self.per_metre()),
            "direction" => Value::Vector(offset * (1.0 / distance_squared.sqrt().max(1e-18))),
            "distance" => Value::Number(distance_squared.sqrt() * self.per_metre()),
            "distance_squared" => Value::Number(distance_squared * (self.per_metre() * self.per_metre())),
            _ => self.of_particle(particle, name.strip_prefix("other.")?)?,
        })
    }

    fn sum_name(&self, argument: &Expression) -> String {
        format!("{} {}", self.field, argument.at())
    }

    fn count(&self) -> Float {
        self.own.sum(self.scope, "count")
    }
}

impl Names for Meaning<'_> {
    fn value(&self, name: &str) -> Option<Value> {
        match (name, self.other, self.rule.constants.get(name)) {
            (.., Some(&constant)) => Some(Value::Number(self.scope.number(&format!("constants/{name}"), constant))),
            ("count", None, _) => Some(Value::Number(self.count())),
            _ => self
                .other
                .and_then(|other| self.of_pair(other, name))
                .or_else(|| self.of_particle(self.own, name))
                .or_else(|| self.scope.named(name)),
        }
    }

    fn known(&self) -> Vec<String> {
        let own = OF_A_PARTICLE
            .into_iter()
            .chain(Parameter::ALL.map(Parameter::name))
            .chain(self.rule.set.keys().map(|name| &**name));
        let others = own.clone().map(|name| format!("other.{name}")).chain(OF_A_PAIR.map(String::from));
        let here: Vec<_> = if self.other.is_some() { others.collect() } else { vec!["count".into()] };
        let all =
            own.map(String::from).chain(self.scope.names()).chain(self.rule.constants.keys().cloned()).chain(here);
        all.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn why_not(&self, name: &str) -> Option<String> {
        let is_misplaced = self.other.is_none() && (OF_A_PAIR.contains(&name) || name.starts_with("other."));
        is_misplaced
            .then(|| format!("{name:.40} belongs to one neighbour, so it can only be inside sum(...) or mean(...)"))
    }

    fn special(&self, function: &str, argument: &Expression) -> Option<Result<Value, Mistake>> {
        let sum = || {
            if self.other.is_some() {
                return Err(argument.mistake(format!("{function} cannot be inside a sum or a condition")));
            }
            let share = if function == "mean" { 1.0 / self.count().max(1e-6) } else { 1.0.into() };
            // Any neighbour will do to learn the type.
            let other = Other { particle: self.own, offset: [0.0; 3].into(), distance_squared: 0.0.into() };
            Ok(match argument.evaluate(&Self { other: Some(other), ..*self })? {
                Value::Vector(_) => Value::Vector(self.own.sum::<Vec3>(self.scope, &self.sum_name(argument)) * share),
                _ => Value::Number(self.own.sum::<Float>(self.scope, &self.sum_name(argument)) * share),
            })
        };
        SUMS.contains(&function).then(sum)
    }
}

impl PairRule {
    /// The path and text of each expression that can have sums.
    fn expressions(&self) -> impl Iterator<Item = (String, &String)> {
        let motion = [("accelerate", &self.accelerate), ("displace", &self.displace)];
        let motion = motion.into_iter().filter_map(|(field, text)| Some((field.to_owned(), text.as_ref()?)));
        motion.chain(self.set.iter().map(|(name, text)| (format!("set/{name}"), text)))
    }

    /// Evaluates a field, or makes the effect invalid.
    fn evaluate<T>(
        meaning: Meaning,
        text: &str,
        how: impl FnOnce(&Expression, &dyn Names) -> Result<T, Mistake>,
    ) -> Option<T> {
        let result = Expression::parse(text).and_then(|expression| how(&expression, &meaning));
        result.map_err(|mistake| meaning.scope.reject_expression(meaning.field, &mistake)).ok()
    }

    fn vector(&self, scope: &Scope, (field, text): (&str, &Option<String>), own: &Particle) -> Option<Vec3> {
        let vector =
            Self::evaluate(Meaning { rule: self, scope, field, own, other: None }, text.as_ref()?, Expression::vector)?;
        Some(vector * scope.placement().scale())
    }

    fn check_names(&self, scope: &Scope) {
        for (list, name) in
            self.set.keys().map(|name| ("set", name)).chain(self.constants.keys().map(|name| ("constants", name)))
        {
            let is_reserved = OF_A_PAIR.iter().chain(&["count", "other", "radius"]).any(|taken| taken == name);
            if list == "constants" || Parameter::named(name).is_none() {
                let is_taken = is_reserved || (list == "constants" && self.set.contains_key(name));
                scope.check_new_name(&path::join(list, path::escape(name)), name, is_taken);
            }
        }
    }
}

impl Module for PairRule {
    fn kind() -> &'static str {
        "pair_rule"
    }

    fn neighbourhoods(&self, scope: &Scope) -> Vec<Neighbourhood> {
        self.check_names(scope);
        let group = self.group.as_ref().map(|name| scope.group("group", name));
        vec![Neighbourhood {
            group,
            radius: scope.number("radius", self.radius) * scope.placement().scale(),
            crowd: self.crowd,
        }]
    }

    fn pair(&self, scope: &Scope, pair: &mut Pair) {
        let other = Some(Other { particle: &pair.other, offset: pair.offset, distance_squared: pair.distance_squared });
        let meaning = Meaning { rule: self, scope, field: "where", own: &pair.own, other };
        let counts = self
            .condition
            .as_ref()
            .and_then(|text| Self::evaluate(meaning, text, Expression::condition))
            .unwrap_or(true.into());
        let as_number = |mask: Mask| mask.select(Float::from(1.0), 0.0.into());
        let terms = RefCell::new(vec![("count".to_owned(), Value::Condition(true.into()))]);
        for (field, text) in self.expressions() {
            let meaning = Meaning { field: &field, ..meaning };
            Self::evaluate(meaning, text, |expression, names| {
                let add = |argument: &Expression| {
                    argument.evaluate(names).map(|term| terms.borrow_mut().push((meaning.sum_name(argument), term)))
                };
                expression.arguments_of(&SUMS).into_iter().try_for_each(add)
            });
        }
        for (name, term) in terms.into_inner() {
            match term {
                Value::Number(number) => pair.add(&name, counts.select(number, 0.0.into())),
                Value::Vector(vector) => pair.add(&name, counts.select(vector, [0.0; 3].into())),
                Value::Color(_) => scope.reject(
                    "",
                    glimt_doc::Fault::WrongType,
                    "colours cannot be summed; sum their parts, such as .r",
                ),
                Value::Condition(mask) => pair.add(&name, as_number(mask & counts)),
            }
        }
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        let acceleration = self.vector(scope, ("accelerate", &self.accelerate), particle);
        let displacement = self.vector(scope, ("displace", &self.displace), particle);
        acceleration.into_iter().for_each(|acceleration| particle.accelerate(acceleration));
        displacement.into_iter().for_each(|displacement| particle.displace(displacement));
    }

    fn after(&self, scope: &Scope, particle: &mut Particle) {
        let evaluate = |(name, text): (_, &String)| {
            let meaning = Meaning { rule: self, scope, field: &format!("set/{name}"), own: particle, other: None };
            Some((name, Self::evaluate(meaning, text, Expression::number)?))
        };
        for (name, value) in self.set.iter().filter_map(evaluate).collect::<Vec<(&String, _)>>() {
            let value = value.clamp(-1e30, 1e30);
            match Parameter::named(name) {
                Some(parameter) => particle.set_parameter(parameter, value * parameter.unit()),
                None => particle.set_named(name, value),
            }
        }
    }

    fn rewind(&self, scope: &Scope, particle: &mut Particle) {
        if let Some(displacement) = self.vector(scope, ("displace", &self.displace), particle) {
            particle.displace(displacement * (particle.dt() * (-1.0 / scope.step())));
        }
    }
}
