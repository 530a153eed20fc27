//! The sentence model, all-MiniLM-L6-v2: its pinned files, and text to vector.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use rten::{ModelOptions, RunOptions, ThreadPool};
use rten_tensor::{NdTensor, prelude::*};
use rten_text::{
    models::{Model as _, WordPiece},
    normalizers::{self, Normalizer},
    pre_tokenizers::{self, PreTokenizer},
};

use crate::{
    digest,
    error::{Code, Error, Result},
    parallel,
};

pub const DIMENSIONS: usize = 384;
pub const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
pub const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
pub const FILES: [ModelFile; 2] = [NETWORK, PIECES];
const NETWORK: ModelFile = ModelFile {
    path: "onnx/model_quantized.onnx",
    size: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    hash: 0x8e4a_37a2_f194_8698,
};
const PIECES: ModelFile = ModelFile {
    path: "vocab.txt",
    size: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
    hash: 0xa857_f65d_9522_027c,
};
const START_TOKEN: i32 = 101;
const END_TOKEN: i32 = 102;

pub type Vector = [f32; DIMENSIONS];

pub struct ModelFile {
    /// In the hub's repository, and in the model folder.
    pub path: &'static str,
    pub size: u64,
    /// Checked on download, where the bytes come from someone else.
    sha256: &'static str,
    /// Checked at each load, because it is faster.
    hash: u64,
}

impl ModelFile {
    pub fn is_authentic(&self, bytes: &[u8]) -> bool {
        digest::sha256_hex(bytes) == self.sha256
    }

    /// Its path in `folder`, if it is there and whole.
    pub fn checked(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(self.path);
        if fs::File::open(&path).and_then(digest::hash_reader).is_ok_and(|hash| hash == self.hash) {
            return Ok(path);
        }
        let message = format!("the model file {} is missing or damaged", path.display());
        Err(Error::new(Code::Local, message, "Run `apple-docs setup` to fetch it again."))
    }
}

pub fn is_installed(folder: &Path) -> bool {
    folder.join(NETWORK.path).exists()
}

/// Checks the files without loading them.
pub fn verify(folder: &Path) -> Result<()> {
    FILES.iter().try_for_each(|file| file.checked(folder).map(drop))
}

pub struct Model {
    network: rten::Model,
    pieces: WordPiece,
}

impl Model {
    pub fn load(folder: &Path) -> Result<Self> {
        let load_pieces = || {
            let text = fs::read_to_string(PIECES.checked(folder)?).map_err(Error::internal)?;
            Ok(WordPiece::from_vocab(text.lines().map(str::to_owned).zip(0..).collect(), Default::default()))
        };
        let load_network = || {
            ModelOptions::with_all_ops()
                .prepack_weights(true)
                .load_file(NETWORK.checked(folder)?)
                .map_err(Error::internal)
        };
        let (network, pieces): (_, Result<WordPiece>) = parallel::both(load_network, load_pieces);
        Ok(Self { network: network?, pieces: pieces? })
    }

    /// At most `limit` tokens, the two markers among them.
    pub fn tokens(&self, text: &str, limit: usize) -> Vec<i32> {
        let normalizer = normalizers::Bert::new(normalizers::BertOptions { lowercase: true, strip_accents: true });
        let (normal, _) = normalizer.normalize(&text[..text.floor_char_boundary(limit * 12)]).unwrap_or_default();
        let mut tokens = vec![START_TOKEN];
        for word in pre_tokenizers::Bert::new().pre_tokenize(&normal).unwrap_or_default() {
            tokens.extend(self.pieces.encode(word).unwrap_or_default().into_iter().map(|token| token as i32));
        }
        tokens.truncate(limit - 1);
        tokens.push(END_TOKEN);
        tokens
    }

    /// A unit vector, computed on one core. Texts are never batched: the model quantizes each input as a
    /// whole, so a batch would make one text's vector depend on its neighbours.
    pub fn embed(&self, tokens: &[i32]) -> Result<Vector> {
        thread_local!(static ONE_CORE: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1)));
        let run = || -> Result<NdTensor<f32, 3>, Box<dyn std::error::Error>> {
            let kind = [1, tokens.len()];
            let inputs = vec![
                (self.network.node_id("input_ids")?, NdTensor::from_data(kind, tokens.to_vec()).into()),
                (self.network.node_id("attention_mask")?, NdTensor::full(kind, 1i32).into()),
                (self.network.node_id("token_type_ids")?, NdTensor::full(kind, 0i32).into()),
            ];
            let options = RunOptions::default().with_thread_pool(Some(ONE_CORE.with(Arc::clone)));
            let [states] = self.network.run_n(inputs, [self.network.node_id("last_hidden_state")?], Some(options))?;
            Ok(states.try_into()?)
        };
        let mut vector = [0.0; DIMENSIONS];
        for state in run().map_err(Error::internal)?.to_vec().chunks_exact(DIMENSIONS) {
            vector.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
        }
        let norm = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::EPSILON);
        Ok(vector.map(|value| value / norm))
    }
}

/// Loads the model when the first question needs it.
pub struct LazyModel {
    folder: PathBuf,
    loaded: OnceLock<Result<Model>>,
}

impl LazyModel {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), loaded: OnceLock::new() }
    }

    pub fn get(&self) -> Result<&Model> {
        self.loaded.get_or_init(|| Model::load(&self.folder)).as_ref().map_err(Clone::clone)
    }

    pub fn is_loaded(&self) -> bool {
        matches!(self.loaded.get(), Some(Ok(_)))
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.loaded.get(), Some(Err(_)))
    }
}
