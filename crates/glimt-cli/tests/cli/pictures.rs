//! What `glimt render` can make.

use image::{GenericImageView, RgbaImage};

use crate::support::{Folder, assert_fails};

impl Folder {
    fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }
}

#[test]
fn a_range_of_frames_is_identical_to_those_of_a_whole_run() {
    let folder = Folder::new();
    folder.succeed("new comets.jsonc --from comets");
    let job = "render comets.jsonc --time 1.013 --duration 0.4 --fps 17 --size 64x48";
    folder.succeed(&format!("{job} -o all%d.png"));
    folder.succeed(&format!("{job} -o some%d.png --frames 4-5 --threads 1"));
    assert!(
        [4, 5]
            .iter()
            .all(|frame| folder.picture(&format!("all{frame}.png")) == folder.picture(&format!("some{frame}.png")))
    );
    assert!(
        folder.picture("all4.png") != folder.picture("all5.png")
            && !folder.path("some3.png").exists()
            && !folder.path("some6.png").exists()
    );
    assert_fails(&mut folder.command(&format!("{job} -o some%d.png --frames 5-7")), 2, "the last frame is 6");
}

#[test]
fn a_looping_sheet_starts_with_what_follows_its_end() {
    let folder = Folder::new();
    folder
        .succeed("render fx.jsonc -o sheet.png --sheet 3x2 --size 40x30 --time 1 --duration 0.6 --loop --transparent");
    folder.succeed("render fx.jsonc -o run.png --sheet 7x1 --size 40x30 --time 1 --duration 0.7 --transparent");
    let [sheet, run] = ["sheet.png", "run.png"].map(|name| folder.picture(name));
    assert!(
        sheet.dimensions() == (120, 60)
            && sheet.pixels().any(|pixel| pixel[3] < 9)
            && sheet.pixels().any(|pixel| pixel[3] > 200)
    );
    for (cell, frame) in [(5, 5), (0, 6)] {
        let (own, expected) = (sheet.view(cell % 3 * 40, cell / 3 * 30, 40, 30), run.view(frame * 40, 0, 40, 30));
        let is_same =
            |((.., a), (.., b)): ((_, _, image::Rgba<u8>), (_, _, image::Rgba<u8>))| a == b || a[3].max(b[3]) == 0;
        assert!(own.pixels().zip(expected.pixels()).all(is_same), "{cell}");
    }
    for usage in ["a.gif --sheet 2x2", "a.png --sheet 99x1", "a.mp4 --transparent", "a.png --loop"] {
        assert_fails(&mut folder.command(&format!("render fx.jsonc -o {usage}")), 2, "error");
    }
}

#[test]
fn a_drawing_fills_the_picture_and_what_is_not_drawn_is_named() {
    let folder = Folder::new();
    folder.write("a.SVG", r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><path d="M0 0h2v1h-2z" fill="red"/><text>Hi</text></svg>"#);
    assert_fails(&mut folder.command("render a.SVG -o a.png --size 40x20"), 0, "texts");
    let picture = folder.picture("a.png");
    assert!(
        picture
            .enumerate_pixels()
            .all(|(x, y, pixel)| pixel.0 == if x < 20 && y < 10 { [255, 0, 0, 255] } else { [255; 4] })
    );
}
