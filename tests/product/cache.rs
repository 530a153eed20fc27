//! Many processes, kills and damage in one cache folder.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{FileExt, PermissionsExt},
    path::{Path, PathBuf},
    process::Stdio,
    thread,
    time::{Duration, Instant, SystemTime},
};

use apple_docs::files::{entries, has_extension};
use serde_json::json;

use crate::client::Client;
use crate::home::{Home, PROGRAM, Ran, eventually, many_rows};

const VIEW: &str = "/documentation/SwiftUI/View\n";

/// What lies on the shelves, by extension where it has one.
fn names_in_cache(home: &Home) -> Vec<String> {
    let name = |path: PathBuf| path.extension().or(path.file_name()).unwrap().to_str().unwrap().to_owned();
    let mut names: Vec<String> = entries(&home.path("cache")).flat_map(|shelf| entries(&shelf)).map(name).collect();
    names.retain(|name| name != "lock");
    names.sort();
    names
}

/// In place, as only root or someone who first changes its mode can.
pub fn overwrite(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::set_permissions(path, Permissions::from_mode(0o644)).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Kills the command at `count` moments, scattered over the time that it takes.
pub fn kill_at_moments(home: &Home, arguments: &[&str], count: u32, mut after_each: impl FnMut(u32)) {
    let started = Instant::now();
    assert_eq!(home.run(arguments).code, 0);
    let length = started.elapsed();
    for n in 0..count {
        after_each(n);
        let mut child = home.command(arguments).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(length.mul_f64((f64::from(n) * 0.618_034).fract()));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    after_each(count);
}

fn pack(home: &Home) -> PathBuf {
    entries(&home.shelf()).find(|path| has_extension(path, "pack")).unwrap()
}

fn manifest(home: &Home) -> PathBuf {
    home.shelf().join("manifest")
}

#[test]
fn of_16_processes_one_builds_and_all_answer() {
    let home = Home::with_rows(&many_rows(2000));
    let start = |_| home.command(&["index", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let children: Vec<_> = (0..16).map(start).collect();
    let runs: Vec<Ran> = children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect();
    assert!(runs.iter().all(|ran| ran.code == 0));
    assert_eq!(runs.iter().filter(|ran| ran.out.contains("\"rebuilt\": true")).count(), 1);
}

#[test]
fn when_the_builder_is_killed_a_waiting_process_takes_over() {
    let home = Home::with_rows(&many_rows(5000));
    let mut builder = home.command(&["index"]).stdout(Stdio::null()).spawn().unwrap();
    eventually("the build has begun", || !names_in_cache(&home).is_empty());
    let waiting = home.command(&["search", "View"]).stdout(Stdio::piped()).spawn().unwrap();
    thread::sleep(Duration::from_millis(30));
    builder.kill().unwrap();
    builder.wait().unwrap();
    Ran::from(waiting.wait_with_output().unwrap()).prints(0, VIEW);
}

#[test]
fn a_kill_at_any_moment_leaves_right_answers_and_no_debris() {
    let home = Home::with_rows(&many_rows(300));
    kill_at_moments(&home, &["index", "--rebuild"], 50, |n| {
        home.run(&["search", "View"]).prints(0, VIEW);
        assert_eq!(names_in_cache(&home), ["manifest", "pack"]);
        if n % 2 == 1 {
            fs::remove_dir_all(home.path("cache")).unwrap();
        }
    });
}

#[test]
fn a_file_that_is_cut_emptied_or_missing_is_rebuilt_on_opening() {
    let home = Home::new();
    let damages: [fn(&Path); 3] = [
        |path| overwrite(path, &fs::read(path).unwrap()[1..]),
        |path| overwrite(path, ""),
        |path| fs::remove_file(path).unwrap(),
    ];
    for (file, damage) in [pack, manifest].into_iter().flat_map(|file| damages.map(|damage| (file, damage))) {
        damage(&file(&home));
        home.run(&["search", "View"]).prints(0, VIEW);
        assert_eq!(home.json(&["index"])["rebuilt"], false);
    }
}

/// Zeroes one of `of` parts of the file, and puts its time back.
fn zero_part(path: &Path, part: usize, of: usize) {
    let (mut bytes, modified) = (fs::read(path).unwrap(), fs::metadata(path).unwrap().modified().unwrap());
    let length = bytes.len();
    bytes[length * part / of..length * (part + 1) / of].fill(0);
    overwrite(path, bytes);
    fs::File::open(path).unwrap().set_modified(modified).unwrap();
}

#[test]
fn a_zeroed_block_changes_no_commands_output() {
    let home = Home::new();
    let commands =
        [&["search", "load some data from the web"][..], &["check", "UIButton.isEnabled"], &["members", "View"]];
    let before = commands.map(|command| home.run(command).out);
    for part in 0..24 {
        zero_part(&pack(&home), part, 24);
        assert_eq!(home.run(commands[part % 3]).out, before[part % 3], "part {part}");
    }
}

#[test]
fn published_files_are_read_only_and_a_sound_copy_of_them_is_not_rebuilt() {
    let home = Home::new();
    let (pack, manifest) = (pack(&home), manifest(&home));
    for path in [&pack, &manifest] {
        assert!(fs::metadata(path).unwrap().permissions().readonly());
        fs::copy(path, home.path("copy")).unwrap();
        fs::rename(home.path("copy"), path).unwrap();
    }
    let before = fs::read(&manifest).unwrap();
    home.run(&["search", "View"]).prints(0, VIEW);
    assert!(pack.exists() && fs::read(&manifest).unwrap() != before, "the new stamp is recorded");
}

#[test]
fn a_server_mends_a_damaged_index_unasked() {
    let home = Home::new();
    zero_part(&pack(&home), 0, 4);
    let _idle_server = home.serve();
    eventually("it is mended", || home.json(&["status"])["index"]["fresh"] == true);
}

#[test]
fn going_back_to_an_asset_or_to_guides_needs_no_rebuild() {
    let (home, other) = (Home::new(), Home::with_rows(&many_rows(3)));
    home.write("guides/One.md", "# One\n\nThe first.");
    other.write("guides/Two.md", "# Two\n\nThe second.");
    let rebuilds = |asset: &Home, guides: &Home| {
        let mut command = home.command(&["index"]);
        command.env("APPLE_DOCS_ASSET_ROOT", asset.path("asset")).env("APPLE_DOCS_GUIDES_DIR", guides.path("guides"));
        Ran::from(command.output().unwrap()).out.starts_with("Built")
    };
    assert!(rebuilds(&home, &home) && rebuilds(&other, &other));
    assert!(!rebuilds(&home, &home) && !rebuilds(&home, &other) && !rebuilds(&other, &home));
}

#[test]
fn an_index_is_removed_once_it_is_long_unused_and_a_use_keeps_it() {
    let home = Home::new();
    let age = |shelf: &Path, days: u64| {
        fs::File::open(shelf).unwrap().set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
    };
    let (kept, sample) = (home.shelf(), PathBuf::from(home.json(&["index", "--sample"])["path"].as_str().unwrap()));
    age(&kept, 40);
    home.run(&["search", "View"]).prints(0, VIEW);
    home.run(&["index", "--sample"]).prints(0, "up to date");
    age(&sample, 20);
    assert!(home.shelf() == kept && sample.exists());
    age(&sample, 40);
    assert!(home.json(&["index"])["rebuilt"] == false && !sample.exists());
}

#[test]
fn a_server_finishes_its_first_build_though_the_call_is_cancelled() {
    let home = Home::new();
    let (manifest, lock) = (manifest(&home), home.hold_first_build());
    let mut server = home.serve();
    let call = json!({"name": "search_docs", "arguments": {"query": "View"}, "_meta": {"progressToken": 1}});
    let id = server.send("tools/call", call);
    eventually("the call waits", || {
        server.request("ping", json!({}));
        !server.heard.is_empty()
    });
    server.notify("notifications/cancelled", json!({"requestId": id}));
    eventually("the call is dropped", || server.call("doc_status", json!({}))["data"]["metrics"]["queueDepth"] == 1);
    drop(lock);
    eventually("the index is built", || manifest.exists());
}

#[test]
fn a_full_disk_or_a_cache_that_cannot_be_made_exits_9_and_the_old_index_serves() {
    let home = Home::with_rows(&many_rows(2000));
    home.run(&["index"]).prints(0, "Built");
    // A limit on file size fails writes as a full disk does, and needs no privileges.
    let limited = home
        .program("/bin/sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 16; exec \"$0\" index --rebuild", PROGRAM])
        .output()
        .unwrap();
    Ran::from(limited).fails(9, "too large");
    assert_eq!(names_in_cache(&home), ["manifest", "pack"]);
    assert_eq!(home.json(&["index"])["rebuilt"], false);

    let lock = home.shelf().join("lock");
    fs::remove_file(&lock).unwrap();
    fs::create_dir(&lock).unwrap();
    home.run(&["index", "--rebuild"]).fails(9, "/lock");
    home.run(&["search", "View"]).prints(0, VIEW);
    let home = home.with("APPLE_DOCS_CACHE_DIR", "/dev/null/cache");
    home.run(&["search", "View"]).fails(9, "cache folder");
    home.run(&["status"]).prints(6, "The index cannot be built: cannot create the cache folder");
}

#[test]
fn only_our_own_files_are_deleted() {
    let home = Home::new();
    let theirs = ["notes.txt", "index/data", "apple-docs-index-mine/data", "apple-docs-server-1.json", "index.sqlite"];
    theirs.iter().for_each(|name| home.write(&format!("cache/{name}"), "mine"));
    (0..2).for_each(|_| home.run(&["index", "--rebuild"]).prints(0, "Built"));
    home.run(&["status"]).prints(0, "fresh");
    assert!(theirs.iter().all(|name| home.path(&format!("cache/{name}")).exists()));
}

#[test]
fn another_processs_rebuild_does_not_disturb_a_server() {
    let home = Home::new();
    let mut server = home.serve();
    let query = json!({"query": "load some data from the web", "mode": "offline"});
    let before = server.call("search_docs", query.clone());
    for _ in 0..3 {
        home.run(&["index", "--rebuild"]).prints(0, "Built");
        assert_eq!(server.call("search_docs", query.clone()), before);
    }
}

#[test]
fn a_file_that_is_cut_or_garbled_under_a_server_changes_no_answer() {
    let home = Home::with_rows(&many_rows(300));
    let mut server = home.serve();
    let mut answers = || {
        ["View", "Type299", "load some data from the web"]
            .map(|query| server.call("search_docs", json!({"query": query, "mode": "offline"})))
    };
    let before = answers();
    // A rebuild by the server itself would replace the pack under this test, so it keeps hold of the file.
    for (round, mends_first) in [false, true, false, true].into_iter().enumerate() {
        let mut file = None;
        eventually("a pack is held", || {
            let path = pack(&home);
            let writable = fs::set_permissions(&path, Permissions::from_mode(0o644));
            file = writable.and_then(|()| fs::File::options().write(true).open(path)).ok();
            file.is_some()
        });
        let file = file.unwrap();
        if round < 2 {
            file.set_len(0).unwrap()
        } else {
            file.write_all_at(&[0xa5; 20_000], 1000).unwrap()
        }
        if mends_first {
            home.run(&["index"]).prints(0, "index");
        }
        assert_eq!(answers(), before, "round {round}");
    }
}

#[test]
fn overwriting_the_cache_in_place_does_not_disturb_a_busy_server() {
    let home = Home::with_rows(&many_rows(300));
    let (pack, log) = (pack(&home), fs::File::create(home.path("log")).unwrap());
    let mut server = Client::start(home.command(&["serve", "-v"]).stderr(log));
    let query = json!({"query": "some more words", "mode": "offline"});
    let before = server.call("search_docs", query.clone());
    eventually("it has its own copy", || fs::read_to_string(home.path("log")).unwrap().contains("private copies"));
    let bytes = fs::read(&pack).unwrap();
    thread::scope(|scope| {
        let copying = scope.spawn(|| (0..200).for_each(|_| overwrite(&pack, &bytes)));
        while !copying.is_finished() {
            assert_eq!(server.call("search_docs", query.clone()), before);
        }
    });
}

#[test]
fn damage_that_status_finds_is_mended_by_the_next_command() {
    let home = Home::new();
    zero_part(&pack(&home), 1, 4);
    for _ in 0..2 {
        home.run(&["status"]).prints(0, "Index: damaged");
    }
    home.run(&["check", "View"]).prints(0, "available");
}

#[test]
fn a_builder_that_is_suspended_is_not_waited_for() {
    let home = Home::new();
    let _lock = home.hold_first_build();
    home.run(&["search", "View"]).fails(4, "suspended");
}
