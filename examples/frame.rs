//! Stirs a cloth of your own words, and saves the frame: `cargo run --release --example frame`

use glyphloom::{Backend, Event, Player, PointerId, Show, Viewport};

fn main() -> anyhow::Result<()> {
    let show = Show::open("hero")?.set("text.words", "Every word here hangs by a thread.")?;
    let mut player = Player::new(show, Viewport::new(1920, 1080)?, Backend::Auto)?;
    for step in 0..60 {
        player.input(Event::Point { id: PointerId::MOUSE, at: [0.2 + step as f32 / 150.0, 0.6], down: false });
        player.run(1)?;
    }
    player.save("frame.png")
}
