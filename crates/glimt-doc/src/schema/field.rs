//! What a schema says of one field, for programs that build forms from it.

use serde_json::{Map, Value, json};

use super::{KINDS, Limits, Schema, Shape, ShapeId};
use crate::path::Trail;

/// What one form of a [`Field`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Kind {
    Switch,
    Number,
    WholeNumber,
    Color,
    /// One fixed text.
    Word,
    Text,
    List,
    Object,
    Anything,
}

/// A field or a class in a [`Schema`], or one of the forms that it can have.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    schema: &'a Schema,
    id: ShapeId,
    /// Those of the union or the list that it is in.
    limits: Limits,
}

impl PartialEq for Field<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.schema.resolve(self.id) == other.schema.resolve(other.id)
    }
}

impl Schema {
    pub(crate) fn field(&self, id: ShapeId) -> Field<'_> {
        Field { schema: self, id, limits: Limits::DEFAULT }
    }
}

impl<'a> Field<'a> {
    fn shape(self) -> &'a Shape {
        self.schema.shape(self.id)
    }

    fn inner(self, id: ShapeId) -> Self {
        Self { id, limits: self.limits(), ..self }
    }

    /// The name of its class, if it has one.
    pub fn class(self) -> &'a str {
        &self.shape().name
    }

    /// What it means.
    pub fn description(self) -> &'a str {
        Some(&*self.schema[self.id].description).filter(|own| !own.is_empty()).unwrap_or(&self.shape().description)
    }

    /// What it counts as while it is absent.
    pub fn default(self) -> Option<&'a Value> {
        self.schema[self.id].default.as_ref()
    }

    /// Those of the numbers in it.
    pub fn limits(self) -> Limits {
        self.schema.narrowed(self.id, self.limits)
    }

    /// Each form that it can have. None of those is a union.
    pub fn forms(self) -> Vec<Self> {
        match &self.shape().choices[..] {
            [] => vec![self],
            choices => choices.iter().flat_map(|&choice| self.inner(choice).forms()).collect(),
        }
    }

    /// The form that a value has.
    pub fn form(self, value: &Value) -> Self {
        if self.shape().choices.is_empty() {
            return self;
        }
        let is_its_word = |form: &Self| form.words().iter().any(|word| value == word);
        self.forms().into_iter().find(is_its_word).unwrap_or_else(|| {
            self.inner(self.schema.choose(self.shape(), value, &Trail::Start).unwrap_or_default()).form(value)
        })
    }

    /// What a form holds, apart from an expression.
    pub fn kind(self) -> Kind {
        match self.shape().kinds.first().map(|&kind| KINDS[kind]) {
            _ if self.shape().is_color => Kind::Color,
            _ if !self.words().is_empty() => Kind::Word,
            Some("boolean") => Kind::Switch,
            Some("number") => Kind::Number,
            Some("integer") => Kind::WholeNumber,
            Some("string") => Kind::Text,
            Some("array") => Kind::List,
            Some("object") => Kind::Object,
            _ => Kind::Anything,
        }
    }

    /// The texts that a form allows, if it allows only some.
    pub fn words(self) -> &'a [String] {
        &self.shape().words
    }

    /// The `type` that tells a form from the others.
    pub fn tag(self) -> Option<&'a str> {
        self.field("type")?.words().first().map(String::as_str)
    }

    /// The fields of a form that is an object, in order.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.shape().fields.iter().flatten().map(move |(name, id)| (&**name, self.schema.field(*id)))
    }

    /// One of those.
    pub fn field(self, name: &str) -> Option<Self> {
        self.shape().field(name).map(|id| self.schema.field(id))
    }

    /// What its other fields are, if it can have others, as a table of parameters does.
    pub fn other_fields(self) -> Option<Self> {
        let Shape { fields, other_fields, .. } = self.shape();
        (fields.is_none() || *other_fields != ShapeId::ANY).then(|| self.schema.field(*other_fields))
    }

    /// The fields that it cannot be without.
    pub fn required(self) -> &'a [String] {
        &self.shape().required
    }

    /// What a form that is a list holds.
    pub fn items(self) -> Self {
        self.inner(self.shape().items)
    }

    /// The length of a list, if it can have only one.
    pub fn length(self) -> Option<usize> {
        let [least, most] = self.shape().item_counts;
        least.filter(|_| least == most).map(|length| length as usize)
    }

    /// The class of the items that it names, if it is a reference or a list of them.
    pub fn refers_to(self) -> Option<&'a str> {
        self.schema[self.id].refers_to.or(self.shape().refers_to).map(|class| &*self.schema[class].name)
    }

    /// Whether an expression can stand in its place.
    pub fn takes_expression(self) -> bool {
        self.schema.forms(self.id).iter().any(|form| form.takes_expression)
    }

    /// Whether a value of it is an expression.
    pub fn is_expression(self, value: &Value) -> bool {
        value.as_str().is_some_and(|text| self.schema.is_expression(self.id, text))
    }

    /// A value to start from: its default, or else the least that its first form allows.
    pub fn sample(self) -> Value {
        self.default().cloned().unwrap_or_else(|| self.sample_of(self.forms()[0]))
    }

    /// The least that one of its forms allows. Text that it needs is left empty.
    pub fn sample_of(self, form: Self) -> Value {
        match form.kind() {
            Kind::Object => {
                let is_needed =
                    |(name, _): &(&str, _)| self.required().iter().chain(form.required()).any(|own| own == name);
                Value::Object(
                    form.fields()
                        .filter(is_needed)
                        .map(|(name, field)| (name.into(), field.sample()))
                        .collect::<Map<_, _>>(),
                )
            }
            Kind::List
                if form.length() == Some(3)
                    && form.items().kind() == Kind::Number
                    && form.items().limits().min < 0.0 =>
            {
                json!([0, 0, 0])
            }
            Kind::List => vec![form.items().sample(); form.shape().item_counts[0].unwrap_or(0) as usize].into(),
            Kind::Text => json!(""),
            _ => self.schema.stand_in(form.id, form.limits),
        }
    }
}
