//! Many processes, kills and damage in one cache folder.

use std::{
    fs,
    path::PathBuf,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use apple_docs::sources::xcode_asset::locate::entries;
use serde_json::json;

use crate::home::{Home, PROGRAM, Ran, eventually, many_rows};

const VIEW: &str = "/documentation/SwiftUI/View\n";

pub fn names_in_cache(home: &Home) -> Vec<String> {
    let name = |path: PathBuf| {
        path.file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .split("-index-")
            .last()
            .map(|name| if name.len() == 16 { "INDEX" } else { name })
            .unwrap()
            .to_owned()
    };
    let mut names: Vec<String> =
        entries(&home.path("cache")).map(name).filter(|name| !name.ends_with(".lock")).collect();
    names.sort();
    names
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

fn index_files(home: &Home) -> Vec<PathBuf> {
    let folder = PathBuf::from(home.json(&["index"])["path"].as_str().unwrap());
    let mut files: Vec<PathBuf> = entries(&folder).filter(|path| fs::metadata(path).unwrap().len() > 0).collect();
    // Segment files have new names in each build.
    files.sort_by_key(|path| (path.extension().map(ToOwned::to_owned), path.clone()));
    files.push(home.path("cache/apple-docs.manifest"));
    files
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
        assert_eq!(names_in_cache(&home), ["INDEX", "apple-docs.manifest"]);
        if n % 2 == 1 {
            fs::remove_dir_all(home.path("cache")).unwrap();
        }
    });
}

#[test]
fn any_file_truncated_emptied_or_missing_is_rebuilt_on_opening() {
    let home = Home::new();
    for place in 0..index_files(&home).len() {
        let damages: [fn(&PathBuf); 3] = [
            |path| fs::write(path, &fs::read(path).unwrap()[1..]).unwrap(),
            |path| fs::write(path, "").unwrap(),
            |path| fs::remove_file(path).unwrap(),
        ];
        for damage in damages {
            let path = &index_files(&home)[place];
            damage(path);
            home.run(&["search", "View"]).prints(0, VIEW);
            assert_eq!(home.json(&["index"])["rebuilt"], false, "{}", path.display());
        }
    }
}

fn garble(path: &PathBuf, seed: usize) {
    let mut bytes = fs::read(path).unwrap();
    let length = bytes.len();
    bytes.iter_mut().skip(seed * 7 % length).step_by(5 + seed * 3).for_each(|byte| *byte ^= 0xa5);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_garbled_file_never_crashes_us_and_checksums_catch_it() {
    let home = Home::new();
    for place in 0..index_files(&home).len() {
        for seed in 0..2 {
            let path = &index_files(&home)[place];
            garble(path, seed);
            assert_ne!(home.json(&["status"])["index"]["fresh"], true, "{}", path.display());
            for query in ["View", "NavigationStak", "load some data from the web"] {
                assert_eq!(home.run(&["search", query]).code, 0, "{}", path.display());
            }
        }
    }
    garble(&index_files(&home)[0], 1);
    assert_eq!(home.json(&["index"])["rebuilt"], true);
    garble(&index_files(&home)[0], 1);
    let _idle_server = home.serve();
    eventually("a server mends it unasked", || home.json(&["status"])["index"]["fresh"] == true);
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
    assert_eq!(names_in_cache(&home), ["INDEX", "apple-docs.manifest"]);
    assert_eq!(home.json(&["index"])["rebuilt"], false);

    fs::remove_file(home.path("cache/apple-docs.lock")).unwrap();
    fs::create_dir(home.path("cache/apple-docs.lock")).unwrap();
    home.run(&["index", "--rebuild"]).fails(9, "apple-docs.lock");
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
    for place in 0..index_files(&home).len() - 1 {
        let damages: [fn(&PathBuf); 2] = [|path| fs::write(path, "").unwrap(), |path| garble(path, 0)];
        for damage in damages {
            let path = &index_files(&home)[place];
            damage(path);
            if place % 2 == 0 {
                home.run(&["index"]).prints(0, "Built");
            }
            assert_eq!(answers(), before, "{}", path.display());
        }
    }
}

#[test]
fn damage_that_status_finds_is_mended_by_the_next_command() {
    let home = Home::new();
    let path = index_files(&home).into_iter().find(|path| path.ends_with("namesakes")).unwrap();
    fs::write(&path, vec![0; fs::read(&path).unwrap().len()]).unwrap();
    for _ in 0..2 {
        home.run(&["status"]).prints(0, "Index: damaged");
    }
    home.run(&["check", "View"]).prints(0, "available");
}

#[test]
fn a_builder_that_is_suspended_is_not_waited_for() {
    let home = Home::new();
    home.write("cache/apple-docs.lock", "");
    let lock = fs::File::open(home.path("cache/apple-docs.lock")).unwrap();
    lock.lock().unwrap();
    home.run(&["search", "View"]).fails(4, "suspended");
}
