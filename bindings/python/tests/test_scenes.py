"""Running, editing and drawing."""

import _thread
import threading

import glimt
import numpy as np
import pytest

FALLING = {
    "groups": [
        {"name": "balls", "immortal": True, "modifiers": [{"type": "gravity", "acceleration": np.array([0, -2, 0])}]}
    ]
}


def test_arrays_go_in_and_come_out_as_copies_in_the_order_of_their_ids():
    scene, start = glimt.Scene(FALLING), np.random.default_rng(0).random((5000, 3))
    scene.add_particles(start[::-1], id=np.arange(5000)[::-1], velocity=(1, 0, 0), mass=start[::-1, 0] + 1)
    before = scene.particles("balls")
    scene.advance(3)
    after = scene.particles()
    del scene
    assert np.allclose(before["position"], start, atol=1e-6) and np.allclose(
        after["position"], start + (3, -9, 0), atol=1e-3
    )
    assert (
        np.allclose(after["mass"], start[:, 0] + 1)
        and after["color"].shape == (5000, 4)
        and after["id"].tolist() == list(range(5000))
    )


def test_steps_time_and_seeks_agree_on_any_threads():
    scenes = [glimt.Scene.example("sparks", threads=threads) for threads in (1, 2, 3)]
    scenes[0].step(150)
    scenes[1].advance(2.5)
    scenes[2].advance(4)
    scenes[2].seek(2.5)
    other = glimt.Scene.example("sparks", seed=1)
    other.step(150)
    assert len({scene.state_hash for scene in scenes}) == 1 and other.state_hash != scenes[0].state_hash


def test_parameters_poses_attributes_and_events():
    emitter = {"type": "static", "flow": "rate"}
    effect = {
        "id": "e",
        "parameters": {"rate": 0},
        "groups": [{"emitters": [emitter], "attributes": {"heat": 7}, "events": ["birth"]}],
    }
    scene = glimt.Scene({"effects": [effect], "nodes": [{"name": name, "effect": {"file": "e"}} for name in "ab"]})
    scene.set_pose("b", (5, 0, 0))
    scene.step()
    scene.set_parameter("rate", 600, node="b")
    scene.step()
    found = scene.particles(node="b", columns=["position", "heat"])
    assert (
        np.allclose(found["position"], [(5, 0, 0)] * 10)
        and set(found["heat"]) == {7}
        and len(scene.particles(node="a")["id"]) == 0
    )
    assert [event["kind"] for event in scene.events] == ["birth"] * 10


def test_other_threads_run_during_steps_and_ctrl_c_stops_them():
    scene, refusals = glimt.Scene.example("fountain"), []

    def interrupt():
        try:
            scene.step()
        except RuntimeError as refusal:
            refusals.append(refusal)
        _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, interrupt).start()
        scene.step(10**12)
    assert refusals and scene.time > 0 and len(scene.particles()["id"]) > 0


def test_a_transaction_is_whole_or_nothing_and_listeners_hear_their_part():
    scene, heard, lights = (
        glimt.Scene({"nodes": [{"name": "cart"}, {"name": "lamp", "light": {"type": "point"}}]}),
        [],
        [],
    )
    listener = scene.listen(heard.append, under="nodes/cart")
    scene.listen(lights.append, kind="light", field="light/intensity")
    with scene.edit("Load") as edit:
        edit[edit.insert("nodes/cart/children", {"name": "crate"}) + "/position"] = np.float32([0.1, 2, 3])
        edit["nodes/cart/scale"] = edit["nodes/cart/scale"] * 2
        with pytest.raises(RuntimeError, match="must wait"):
            scene.step()
    assert (heard[0].label, lights) == ("Load", [])
    assert sorted(heard[0].changes, key=lambda change: change.path) == [
        glimt.Change("insert", "nodes/cart/children/crate", None, {"name": "crate", "position": [0.1, 2, 3]}),
        glimt.Change("set", "nodes/cart/scale", 1, 2),
    ]

    before = scene[""]
    with pytest.raises(glimt.Error, match="nodes/lamp/light/intensity: -1 is too small"), scene.edit() as edit:
        del edit["nodes/cart"]
        edit["nodes/lamp/light/intensity"] = -1
    with pytest.raises(ZeroDivisionError), scene.edit() as edit:
        edit.move("nodes/lamp", "nodes/cart/children", 0)
        edit["nodes/cart/scale"] = 1 / 0
    with pytest.raises(RuntimeError):
        edit["nodes/cart/scale"] = 3
    assert scene[""] == before and len(heard) == 1

    scene["nodes/lamp/light/intensity"] = 4
    listener.close()
    assert (scene.undo(), scene.undo(), scene["nodes/cart"], len(heard)) == (
        "Set nodes/lamp/light/intensity",
        "Load",
        {"name": "cart"},
        1,
    )
    assert [change.after for each in lights for change in each.changes] == [4, 1] and scene.redo() == "Load"


def test_layers_and_particles_are_drawn_to_arrays_files_and_notebooks(tmp_path):
    scene = glimt.Scene({"nodes": [{"name": "plot"}]})
    scene.layer("plot").add_polygon([[0, 0], [2, 0], [2, 2], [0, 2]], "#3060a0", holes=[[[1, 1], [1, 1.9], [1.9, 1]]])
    scene.layer("plot").add_segments([[[-2, -1], [2, -1]]], color="#ff0000", width=4)
    picture = scene.render((80, 40), glimt.Camera.plan((0, 0), 4), transparent=True)
    assert [picture[15, 45].tolist(), picture[30, 40].tolist(), picture[8, 52, 3]] == [
        [48, 96, 160, 255],
        [255, 0, 0, 255],
        0,
    ]

    scene = glimt.Scene(FALLING)
    scene.add_particles(np.random.default_rng(0).random((500, 3)), color=(0, 1, 0, 1))
    red, green = scene.render((64, 64))[:, :, :2].reshape(-1, 2).T
    assert (green > red + 50.0).sum() > 200
    scene.render_to(tmp_path / "f_%d.png", (32, 32), duration=0.2, fps=10)
    assert len(list(tmp_path.glob("f_*.png"))) == 2 and scene.time > 0 and len(scene.particles()["id"]) == 500
    assert scene._repr_png_().startswith(b"\x89PNG") and "image/gif" in scene.animate(0.1, (16, 16))._repr_html_()
    scene.write(tmp_path / "saved.jsonc")
    assert glimt.Scene(tmp_path / "saved.jsonc")[""] == scene[""]


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda _: glimt.Scene({"groups": [{"lifetme": 1}]}), glimt.Error, 'did you mean "lifetime"'),
        (lambda _: glimt.Scene({"groups": [{"lifetime": np.nan}]}), ValueError, "float"),
        (lambda _: glimt.Scene({"groups": [{"lifetime": {1}}]}), TypeError, "set"),
        (lambda _: glimt.Scene("absent.jsonc"), OSError, "absent.jsonc"),
        (lambda scene: scene.add_particles([1, 2, 3]), ValueError, "shape"),
        (lambda scene: scene.add_particles([[np.nan, 0, 0]]), ValueError, "position"),
        (lambda scene: scene.add_particles([[0, 0, 0]], mass=[1, 2]), ValueError, "mass"),
        (lambda scene: scene.add_particles([[0, 0, 0]], colour=1), TypeError, "no column"),
        (lambda scene: scene.add_particles([[0, 0, 0]], id=[0.5]), TypeError, "whole"),
        (lambda scene: scene.add_particles([[0, 0, 0]], id=[-1]), ValueError, "id"),
        (lambda scene: scene.add_particles(np.zeros((10_001, 3))), glimt.Error, "capacity"),
        (lambda scene: scene.particles("bals"), glimt.Error, '"balls"'),
        (lambda scene: scene["groups/0/absent"], KeyError, "absent"),
        (lambda scene: scene.advance(np.nan), ValueError, "seconds"),
        (lambda scene: scene.set_pose("nodes/0", (np.inf, 0, 0)), ValueError, "finite"),
        (lambda scene: scene.layer("nodes/0").add_line([[0, 0]], widht=2), glimt.Error, "width"),
        (lambda scene: scene.render((0, 5)), ValueError, "side"),
        (lambda scene: scene.render_to("x.gif"), ValueError, "duration"),
    ],
)
def test_bad_input(call, kind, words):
    with pytest.raises(kind, match=words):
        call(glimt.Scene(FALLING))
