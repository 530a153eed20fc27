//! Fetches the model: the only code that uses the network.

use std::{fs, io::Read, path::Path, time::Duration};

use ureq::tls::{RootCerts, TlsConfig};

use super::{progress::Bars, terminal};
use crate::{
    config,
    error::{Code, Error, OnDisk, Result},
    index::{
        embeddings::model::{FILES, ModelFile, REPOSITORY, REVISION},
        progress::{Progress, Stage},
        store::cache,
    },
};

pub fn fetch_model(folder: &Path) -> Result<()> {
    let missing: Vec<&ModelFile> = FILES.iter().filter(|file| file.checked(folder).is_err()).collect();
    if missing.is_empty() {
        terminal::print_aside(&format!("The model is installed in {}.", folder.display()));
        return Ok(());
    }
    let hub = config::text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let megabytes = missing.iter().map(|file| file.size).sum::<u64>() as f64 / 1e6;
    // The endpoint may hold a password.
    let host = hub.rsplit('@').next().unwrap_or(&hub);
    terminal::print_aside(&format!(
        "Downloading {REPOSITORY} ({megabytes:.1} MB, Apache-2.0) from {host} into {}.",
        folder.display()
    ));
    // The agent takes its proxy from the environment.
    let agent: ureq::Agent = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_recv_response(Some(Duration::from_secs(60)))
        .timeout_recv_body(Some(Duration::from_secs(1800)))
        .build()
        .into();
    for file in missing {
        let url = format!("{}/{REPOSITORY}/resolve/{REVISION}/{}", hub.trim_end_matches('/'), file.path);
        let bytes = download(&agent, &url, file).map_err(|cause| {
            let remedy = "Check the network and run `apple-docs setup` again, or copy the model into \
                          APPLE_DOCS_MODEL_DIR. Search works without it.";
            Error::new(Code::Local, format!("cannot download {} from {host}: {cause}", file.path), remedy)
        })?;
        let path = folder.join(file.path);
        fs::create_dir_all(path.parent().unwrap_or(folder)).on_disk("create", folder)?;
        cache::replace(&path.with_extension(format!("{}.part", std::process::id())), &path, &[&bytes])
            .on_disk("write", &path)?;
    }
    Ok(())
}

/// Into memory, so that nothing reaches the disk before its checksum is right.
fn download(agent: &ureq::Agent, url: &str, file: &ModelFile) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut body = agent.get(url).call()?.into_body().into_reader().take(file.size + 1);
    let (mut bytes, mut bars) = (Vec::new(), Bars::default());
    while body.by_ref().take(256 << 10).read_to_end(&mut bytes)? > 0 {
        bars.show(Progress { stage: Stage::Download, done: bytes.len() as u64, total: file.size });
    }
    if file.is_authentic(&bytes) { Ok(bytes) } else { Err("its SHA-256 is not the pinned one".into()) }
}
