//! `graphcam fetch`, against a server on loopback.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Command;

use graphcam_tests::Run;

use super::*;

/// Starts a server with a few data sets and one error page, and gives its address.
fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/sets/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = match request[0].split(' ').nth(1) {
                Some("/sets/ACIDS.zip") => ("200 OK", zipped(&files_of("tu"))),
                Some("/sets/mirror/ACIDS.zip") => ("200 OK", zipped(&files_of("bonds/tu"))),
                Some("/sets/MOVED.zip") => ("302 Found\r\nLocation: /sets/ACIDS.zip", Vec::new()),
                Some("/sets/PAGE.zip") => ("200 OK", b"<html>Log in</html>".to_vec()),
                _ => ("404 Not Found", Vec::new()),
            };
            let head = format!("HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    address
}

#[test]
fn only_a_sound_download_gets_into_the_cache() {
    let (address, cache) = (serve(), tempfile::tempdir().unwrap());
    let from = |address: &str, name: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
        command.args(["fetch", name, "--base-url", address, "--cache"]).arg(cache.path());
        Run::of(command.env_clear())
    };
    from(&address, "NONE").fails(2, &["404", "check the name"]);
    from(&address, "PAGE").fails(2, &["not a zip"]);
    from(&address, "../ACIDS").fails(2, &["not a data set's name"]);
    assert_eq!(cache.path().read_dir().unwrap().count(), 0);

    let fetch = |address: &str, name, note| {
        let run = from(address, name).ok();
        assert!(run.stderr.contains(note), "{}", run.stderr);
        data::load(run.stdout.trim_end(), &ReadOptions::default()).unwrap()
    };
    assert_same(&fetch(&address, "MOVED", "downloading"), &acids());
    assert_same(&fetch(&address, "ACIDS", "downloading"), &acids());
    assert_same(&fetch(&address, "ACIDS", "in the cache already"), &acids());
    assert_eq!(fetch(&format!("{address}mirror"), "ACIDS", "downloading").graphs().len(), 3);
    assert_same(&fetch(&address, "ACIDS", "downloading"), &acids());
}
