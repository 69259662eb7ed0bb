//! An interrupt samples the sensors, and an Embassy task explains each window.
//!
//! A run does not yield. Work that cannot wait for it belongs in an interrupt, as the sampling is
//! here, or on an `InterruptExecutor`.

#![no_std]
#![no_main]

use cortex_m::peripheral::syst::SystClkSource;
use embassy_executor::Spawner;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use graphcam_runtime::{Error, Graph, Model, include_model, workspace_words};
use semihosting::{println, process};

const MODEL: &[u8] = include_model!("../../../runtime/testdata/tiny-sensors.gcam");
const SENSORS: [&str; 2] = ["hip", "knee"];

/// Three values for each sensor.
type Window = [[f32; 3]; SENSORS.len()];

/// In place of real sensors. In the last, one is saturated.
const RECORDING: [Window; 3] = [
    [[0.1, 0.9, 0.0], [0.0, 1.1, 0.1]],
    [[0.1, 0.9, 0.0], [2.1, 1.1, 0.1]],
    [[0.1, 0.9, 0.0], [0.0, 32767.0, 0.1]],
];

static WINDOWS: Channel<CriticalSectionRawMutex, Window, 2> = Channel::new();

#[cortex_m_rt::exception]
fn SysTick() {
    static mut NEXT: usize = 0;
    if RECORDING.get(*NEXT).is_some_and(|window| WINDOWS.try_send(*window).is_ok()) {
        *NEXT += 1;
    }
}

async fn explain_windows() -> Result<(), Error> {
    let model = Model::from_bytes(MODEL)?;
    // It lives across an `await`, so it is a part of the task, and not of the stack.
    let mut workspace = [0; workspace_words(MODEL, 2, 2)];
    model.self_test(&mut workspace)?;
    let skeleton = Graph::new(&[0, 1, 2], &[1, 0])?;
    for _ in RECORDING {
        let window = WINDOWS.receive().await;
        let graph = skeleton.with_attributes(window.as_flattened());
        let result = model.explain(graph, &mut workspace)?;
        if !result.out_of_range() {
            println!("{}", model.class_names().nth(result.class()).unwrap_or_default());
        }
        for outlier in model.outliers(graph) {
            let column = model.column_names().nth(outlier.column).unwrap_or_default();
            println!("{column} of {} is out of range", SENSORS[outlier.index]);
        }
    }
    Ok(())
}

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let mut timer = cortex_m::Peripherals::take().expect("this is the only call").SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(25_000);
    timer.enable_interrupt();
    timer.enable_counter();

    let outcome = explain_windows().await.inspect_err(|error| println!("error: {error}"));
    process::exit(outcome.is_err().into())
}
