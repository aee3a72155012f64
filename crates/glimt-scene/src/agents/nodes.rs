//! What can be wrong with one node.

use glimt_doc::{Error, Fault, Id};

use super::{Finding, Fix, Review, Severity};
use crate::files::read_effect;
use crate::format::Node;
use crate::graph::{faults, own_fields};

pub(super) fn review(review: &mut Review) {
    review.each_node(|review, id| {
        let Some(node) = own_fields(review.document, id) else { return Vec::new() };
        let mut findings = dangling_references(review, id);
        findings.extend(unreadable_models(review, id, &node));
        findings.extend(reasons_not_to_be_seen(id, &node));
        findings
    });
}

fn unreadable((node, field): (Id, &str), error: &Error, fix: Fix) -> Finding {
    Finding::new(Finding::rule_of(error), Severity::Error, (node, field), error.to_string()).with_fix(fix)
}

fn dangling_references(review: &Review, node: Id) -> Vec<Finding> {
    let document = review.document;
    let parts = document.parts(node).flat_map(|part| document.subtree(part));
    let references = [node]
        .into_iter()
        .chain(parts)
        .flat_map(|item| document.references(item).map(move |reference| (item, reference)));
    let finding = |(item, reference): (Id, glimt_doc::Reference)| {
        let at = (item, reference.field);
        if reference.class == "Effect" {
            let error = read_effect(&**review.library, review.format, reference.key).err()?;
            return Some(unreadable(at, &error, Fix::remove("Remove the effect", (item, "effect"))));
        }
        let fix = Fix::remove_reference("Remove the reference", at, reference.key);
        Some(
            Finding::new(
                "dangling-reference",
                Severity::Error,
                at,
                format!("no node is called {:.80?}", reference.key),
            )
            .with_fix(fix),
        )
    };
    references.filter(|(_, reference)| reference.target.is_none()).filter_map(finding).collect()
}

fn unreadable_models(review: &Review, id: Id, node: &Node) -> Vec<Finding> {
    let own_shape = node.collider.as_ref().and_then(|collider| collider.shape.as_ref());
    let of_collider =
        own_shape.and_then(|shape| Some(("collider/shape/file", shape.resolve(&**review.library).err()?)));
    let finding = |(field, error): (&str, Error)| {
        let holder = if field == "vectors/file" { field } else { field.split('/').next().unwrap_or(field) };
        unreadable((id, field), &error, Fix::remove(format!("Remove the {}", holder.replace('/', "' ")), (id, holder)))
    };
    let mut findings: Vec<_> = faults(node, &**review.library).into_iter().chain(of_collider).map(finding).collect();
    if node.collider.is_some() && own_shape.is_none() && node.mesh.is_none() {
        let error = Error::new(Fault::Missing, "", crate::cast::SHAPELESS);
        findings.push(unreadable((id, "collider"), &error, Fix::remove("Remove the collider", (id, "collider"))));
    }
    if node.effect.as_ref().is_some_and(|effect| effect.file.is_empty()) {
        let error = Error::new(Fault::Missing, "", "it names no file");
        findings.push(unreadable((id, "effect/file"), &error, Fix::remove("Remove the effect", (id, "effect"))));
    }
    findings
}

fn reasons_not_to_be_seen(id: Id, node: &Node) -> impl Iterator<Item = Finding> {
    let is_flat = node.scale.axes().iter().filter(|&&factor| factor == 0.0).count() > 1;
    let is_clear = node.material.is_some_and(|material| material.color.0[3] == 0);
    let reasons = [
        (!node.visible, Severity::Note, "visible", "it is hidden, and so is all under it", "Show it"),
        (
            is_flat,
            Severity::Warning,
            "scale",
            "a scale of 0 leaves nothing of it, or of anything under it",
            "Reset the scale",
        ),
        (is_clear, Severity::Note, "material/color", "meshes of this material have no opacity", "Reset the colour"),
    ];
    reasons.into_iter().filter(|reason| reason.0).map(move |(_, severity, field, message, fix)| {
        Finding::new("never-seen", severity, (id, field), message).with_fix(Fix::remove(fix, (id, field)))
    })
}
