//! A picture as PNG. The machine's own fonts serve only for letters that the built-in one lacks.

use std::collections::BTreeSet;
use std::sync::Arc;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::{Database, Source};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};
use skrifa::{FontRef, MetadataProvider};

use crate::picture::Picture;
use crate::{TooLarge, text};

pub(crate) const MOST_PIXELS: u64 = 100_000_000;

/// A picture of up to this many pixels is drawn at twice its size, to stay sharp on any screen.
const SMALL: u64 = 4_000_000;

const BUILT_IN_FONT: &str =
    ".picture text { font-family: 'DejaVu Sans'; font-stretch: condensed; }";

pub struct Png {
    pub bytes: Vec<u8>,
    /// The characters that no font has, which show as empty boxes.
    pub missing: BTreeSet<char>,
}

impl Picture {
    /// # Errors
    /// If it has too many pixels.
    pub fn png(&self) -> Result<Png, TooLarge> {
        let [width, height] = [self.size.width, self.size.height].map(i32::unsigned_abs);
        let scale = match u64::from(width) * u64::from(height) {
            ..=SMALL => 2,
            pixels if pixels <= MOST_PIXELS => 1,
            _ => return Err(TooLarge::Png),
        };
        let mut missing: BTreeSet<char> = self.body.chars().filter(|it| !it.is_ascii()).collect();
        missing.retain(|&it| !text::is_built_in(it));
        let fonts = fonts(&mut missing);
        let resolver = FontdbResolver::new(|| fonts);
        let resolvers = Resolvers { font: &resolver, ..Resolvers::default() };
        let tree = Tree::from_str(&self.styled(BUILT_IN_FONT), &Options::default(), &resolvers);
        let tree = tree.expect("a picture is valid SVG");
        let mut pixmap = Pixmap::new(width * scale, height * scale).ok_or(TooLarge::Png)?;
        resvg::render(
            &tree,
            Transform::from_scale(scale as f32, scale as f32),
            &mut pixmap.as_mut(),
        );
        Ok(Png { bytes: pixmap.encode_png().expect("memory takes any image"), missing })
    }
}

/// Takes from `missing` each character that one of the fonts has.
fn fonts(missing: &mut BTreeSet<char>) -> Database {
    let mut fonts = Database::new();
    for file in text::font_files() {
        fonts.load_font_source(Source::Binary(Arc::new(file)));
    }
    if !missing.is_empty() {
        fonts.load_system_fonts();
    }
    for face in fonts.faces() {
        if missing.is_empty() {
            break;
        }
        fonts.with_face_data(face.id, |file, index| {
            if let Ok(font) = FontRef::from_index(file, index) {
                missing.retain(|&it| font.charmap().map(it).is_none());
            }
        });
    }
    fonts
}
