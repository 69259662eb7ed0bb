//! `score[c][v] = logit[c](G) − logit[c](G without v)`

use super::game::Game;
use super::scores::Scores;
use crate::analysis::contrast::Contrast;
use crate::{Result, Runner};

pub(super) fn scores(
    runner: &mut Runner<'_>,
    game: &Game<'_>,
    contrast: Contrast,
) -> Result<Scores> {
    let players = game.players();
    game.admit(players, "explain a smaller graph, or by CAM")?;
    // The last trial removes nobody.
    let logits =
        game.play(runner, players + 1, |trial, who| trial != who, |p| p.logits().to_vec())?;
    let of_output = |(output, whole): (usize, &f32)| {
        let mut scores = vec![0.0; game.all];
        for (&place, without) in game.places.iter().zip(&logits) {
            scores[place] = whole - without[output];
        }
        scores
    };
    Ok(Scores::new(logits[players].iter().enumerate().map(of_output).collect(), contrast))
}
