//! One edit reaches a viewer, an agent and a report. The code that makes it knows none of them.
//!
//! Run it with `cargo run -p glimt --example one_edit`.

use glimt::agents;
use glimt::doc::Filter;
use glimt::effect::{Aim, Effect, Emitter, Group, Launch};
use glimt::scene::{EditScene, EffectInstance, Node, ReadScene};
use glimt::{Error, Scene};

/// All that the editing code does.
fn turn_up(scene: &mut Scene) -> Result<(), Error> {
    let sparks = scene.document().effect_named("sparks").expect("the scene has it");
    scene.edit("More sparks", |edit| edit.set(sparks, "groups/0/emitters/0/flow", 5000))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let emitters = vec![Emitter::flowing(500.0, Launch::new(Aim::Random, 3.0))];
    let sparks = Effect::new([Group { capacity: 1000, emitters, ..Group::default() }]);
    let mut scene = Scene::default();
    scene.edit("Build", |edit| {
        edit.add_effect("sparks", &sparks)?;
        edit.add_node(
            glimt::doc::Id::ROOT,
            Node { effect: Some(EffectInstance::new("sparks")), ..Node::named("torch") },
        )
    })?;

    // A viewer that shows emitters, and an agent on a thread of its own.
    scene.document_mut().listen(Filter::all().kind("emitter"), |heard| {
        for change in &heard.set.changes {
            let [before, after] = [change.before(), change.after()].map(Option::unwrap_or_default);
            println!(
                "viewer: {} of {} goes from {before} to {after}",
                change.field(),
                heard.document.path(change.item())
            );
        }
    });
    let agents = scene.agents(agents::built_in()).spawn()?;
    println!("report: {} births dropped", scene.measure(Some(2.0), |_| {}).dropped);

    turn_up(&mut scene)?;

    let findings = agents.wait_for(scene.document().revision()).ok_or("the agents have ended")?;
    findings.all.iter().for_each(|finding| println!("agent:  {}: {}", finding.path, finding.message));
    println!("report: {} births dropped", scene.measure(Some(2.0), |_| {}).dropped);

    let fix = findings.all.iter().find_map(|finding| finding.fix.as_ref()).ok_or("there is no fix")?;
    scene.edit(&fix.label, |edit| fix.apply(edit))?;
    let left = agents.wait_for(scene.document().revision()).ok_or("the agents have ended")?.all.len();
    println!("agent:  {left} findings after {:?}", fix.label);
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
