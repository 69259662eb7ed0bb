//! Downloading a zip of TUDataset into a cache.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use etcetera::BaseStrategy;
use ureq::tls::{RootCerts, TlsConfig};

use super::{Dataset, ReadOptions, limits};
use crate::wording::quoted;
use crate::{Error, Result, files};

pub(crate) const TU_DATASET: &str = "https://www.chrsmrrs.com/graphkerneldatasets";

pub(crate) struct Download {
    pub url: String,
    /// Where the zip is kept.
    pub path: PathBuf,
    cache: PathBuf,
    is_from_tu_dataset: bool,
}

impl Download {
    pub fn new(name: &str, base_url: &str, cache: Option<PathBuf>) -> Result<Self> {
        let name = name.strip_suffix(".zip").unwrap_or(name);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
        if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || !name.chars().all(is_plain) {
            let name = quoted(name);
            return Err(Error::new(format!("{name} is not a data set's name, such as MUTAG")));
        }
        if !base_url.starts_with("https://") && !base_url.starts_with("http://") {
            return Err(Error::new("--base-url must start with https:// or http://"));
        }
        let cache = cache.or_else(usual_cache);
        let cache = cache.ok_or_else(|| Error::new("there is no home folder; pass --cache DIR"))?;
        let base_url = base_url.trim_end_matches('/');
        let (url, path) = (format!("{base_url}/{name}.zip"), cache.join(format!("{name}.zip")));
        Ok(Self { url, path, cache, is_from_tu_dataset: base_url == TU_DATASET })
    }

    /// Whether the cache has the zip, and has it from this address.
    pub fn is_cached(&self) -> bool {
        std::fs::read(&self.path).is_ok_and(|zip| match std::fs::read(self.receipt_path()) {
            Ok(receipt) => receipt == self.receipt(&zip).as_bytes(),
            // Release 1 wrote none.
            Err(_) => self.is_from_tu_dataset,
        })
    }

    fn receipt_path(&self) -> PathBuf {
        self.path.with_extension("receipt")
    }

    /// Ties a zip to its address, which may hold a password and so is not written out.
    fn receipt(&self, zip: &[u8]) -> String {
        static HASH: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
        format!("{:016x} {:016x}\n", HASH.checksum(self.url.as_bytes()), HASH.checksum(zip))
    }

    /// Only a zip that loads gets into the cache.
    pub fn run(&self) -> Result<Dataset> {
        std::fs::create_dir_all(&self.cache).map_err(|e| Error::io(&self.cache, "create", &e))?;
        files::check_writable(&self.path)?;
        let bytes = self.bytes().map_err(|error| error.at(&self.url))?;
        if !bytes.starts_with(b"PK") {
            let message = "the answer is not a zip; check the name and --base-url";
            return Err(Error::new(message).at(&self.url));
        }
        let data = super::parse(&self.url, &bytes, &ReadOptions::default())?;
        files::write_atomically(&self.receipt_path(), self.receipt(&bytes))?;
        files::write_atomically(&self.path, bytes)?;
        Ok(data)
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        let answer = self.agent().get(&self.url).call();
        let bytes = answer.and_then(|mut answer| {
            answer.body_mut().with_config().limit(limits::BYTES).read_to_vec()
        });
        bytes.map_err(|error| {
            let remedy = match error {
                ureq::Error::StatusCode(_) => "check the name, in which case matters",
                _ => "check your connection and --base-url, or download this zip yourself and use it as DATA",
            };
            Error::new(format!("cannot download it ({error}); {remedy}"))
        })
    }

    fn agent(&self) -> ureq::Agent {
        let roots =
            if cfg!(target_os = "macos") { RootCerts::WebPki } else { RootCerts::PlatformVerifier };
        #[allow(deprecated, reason = "it lacks post-quantum keys, which public data does not need")]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(ring);
        let settings = ureq::Agent::config_builder()
            .tls_config(tls.build())
            // No redirect leads from https to http.
            .https_only(self.url.starts_with("https"))
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_recv_response(Some(Duration::from_secs(60)))
            .timeout_recv_body(Some(Duration::from_secs(3600)));
        settings.build().into()
    }
}

fn usual_cache() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("graphcam").join("data"))
}
