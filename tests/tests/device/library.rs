//! `libgraphcam.a` and an application leave each other's routines alone.

#![cfg(target_os = "linux")]

use graphcam_tests::repository;

use crate::Files;

#[test]
fn every_library_exports_its_api_alone() {
    let header = std::fs::read_to_string(repository("runtime/c/include/graphcam.h")).unwrap();
    let script =
        r#"for library in "$ROOT"/target/firmware/c/lib/*/*.a; do readelf -sW "$library"; done"#;
    let symbols = Files::new().shell(script).ok().stdout;
    let rows = symbols.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    let mut exported = 0;
    for row in rows {
        if let [_, _, _, _, "GLOBAL" | "WEAK", _, section, name] = row[..]
            && section != "UND"
        {
            assert!(
                name.starts_with("graphcam_") && header.contains(&format!("{name}(")),
                "{name}"
            );
            exported += 1;
        }
    }
    assert!(exported > 1000, "{exported}");
}

/// Links and runs `application.c` on a Cortex-M0, with the library before libm and libc.
fn application(flags: &str) -> String {
    let script = format!(
        r#"graphcam embed "$ROOT/runtime/testdata/tiny-sensors.gcam" --out model.h
        board="$ROOT/firmware-examples/board" library="$ROOT/target/firmware/c"
        arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -O2 -I . -I "$library/include" \
            "$ROOT/tests/tests/device/application.c" "$board/board.c" -nostartfiles -T "$board/board.ld" \
            -specs=nano.specs -specs=nosys.specs -Wl,--gc-sections {flags} \
            -L "$library/lib/thumbv6m-none-eabi" -lgraphcam -lm -o image 2>&1
        timeout 60 qemu-system-arm -machine mps2-an386 -display none -serial stdio -semihosting -kernel image"#
    );
    Files::new().shell(&script).ok().stdout
}

#[test]
fn an_application_keeps_its_own_sine_memcpy_and_floats() {
    let traced = application("-Wl,-y,sinf,-y,memcpy,-y,__aeabi_fadd");
    for (name, owner) in [("sinf", "libm"), ("memcpy", "libc"), ("__aeabi_fadd", "libgcc")] {
        let mut lines =
            traced.lines().filter(|line| line.ends_with(&format!("definition of {name}")));
        assert!(lines.next().is_some_and(|line| line.contains(&format!("/{owner}"))), "{traced}");
    }
    assert!(traced.ends_with("own floats keep subnormals; self-test: success\n"), "{traced}");
}

/// The Pico SDK puts its own routines in place in this way.
#[test]
fn the_runtime_keeps_its_floats_where_the_application_s_flush() {
    let printed = application("-DFLUSH -Wl,--wrap=__aeabi_fadd");
    assert!(printed.ends_with("own floats flush subnormals; self-test: success\n"), "{printed}");
}
