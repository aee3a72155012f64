//! What reaches the host late.

use std::sync::Arc;

use glimt_sim::{Pose, Settings};
use serde_json::json;

use crate::support::{Run, effect};

fn run(delay: u32, flow: f32, duration: f64) -> Run {
    let emitter = json!({ "type": "random", "flow": flow, "duration": duration });
    let group = json!({ "lifetime": 0.1, "events": ["birth", "death"], "emitters": [emitter] });
    let settings = Settings { backend: Some(Arc::new(crate::COMPUTE.with_delay(delay))), ..Settings::default() };
    Run::with(&effect(&json!({ "groups": [group] })), settings, Pose::IDENTITY)
}

#[test]
fn events_come_three_frames_late_and_counts_two() {
    // There are enough events to go round their ring.
    let [prompt, late] = [0, 3].map(|delay| {
        let mut run = run(delay, 80_000.0, 2.0);
        let frame = |_| {
            run.steps(1);
            (run.world.events().to_vec(), run.world.stats(run.instance, 0).unwrap(), !run.world.finished().is_empty())
        };
        (0..135).map(frame).collect::<Vec<_>>()
    });
    assert_eq!(late.iter().map(|frame| frame.0.len()).sum::<usize>(), 320_000);
    assert_eq!(late.iter().filter(|frame| frame.2).count(), 1);
    for frame in 0..132 {
        assert!(late[frame + 3].0 == prompt[frame].0, "{frame}");
        assert_eq!((late[frame + 2].1, late[frame + 2].2), (prompt[frame].1, prompt[frame].2), "{frame}");
    }
}

#[test]
fn waiting_brings_all_up_to_date() {
    let mut run = run(3, 600.0, 9.0);
    run.steps(2).world.wait();
    assert_eq!((run.world.events().len(), run.world.stats(run.instance, 0).unwrap().alive), (20, 20));
    assert!((0..3).all(|_| run.steps(1).world.events().is_empty()));
    assert_eq!(run.steps(1).world.events().len(), 10);
}

#[test]
fn a_brief_instance_is_not_taken_for_finished_before_its_counts_come() {
    let mut run = run(3, 600.0, 0.01);
    let played = run.world.play(run.effect, Pose::IDENTITY).unwrap();
    let heard = |run: &mut Run| run.steps(1).world.events().iter().filter(|event| event.instance == played).count();
    assert_eq!((0..20).map(|_| heard(&mut run)).sum::<usize>(), 12);
    assert_eq!(run.world.effect_of(played), None);
}

#[test]
fn events_outlast_more_instances_and_a_reload() {
    let (mut run, mut heard) = (run(3, 600.0, 0.2), 0);
    for frame in 0..30 {
        let (instance, document) = (run.instance, run.world.effect(run.effect).unwrap().clone());
        match frame {
            ..8 => _ = run.world.spawn(run.effect, Pose::IDENTITY).unwrap(),
            8 => run.world.reload(run.effect, &document).unwrap(),
            _ => {}
        }
        heard += run.steps(1).world.events().iter().filter(|event| event.instance == instance).count();
    }
    assert_eq!(heard, 240);
}
