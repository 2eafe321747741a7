//! Serves a book on the loopback address, and builds it again whenever one of its files is saved.

use crate::editor;
use crate::measure::Cache;
use crate::site::Site;
use anyhow::{Context, anyhow};
use notify::{RecursiveMode, Watcher};
use serde::Serialize;
use std::io::Read;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};
use tiny_http::{Header, Method, Request, Response};

/// An editor saves a file in several steps. They count as one change if they are this close.
const SETTLE: Duration = Duration::from_millis(25);
const MAX_EDIT_BYTES: u64 = 1 << 20;

pub struct Server {
    root: PathBuf,
    http: tiny_http::Server,
    port: u16,
    latest: Mutex<Latest>,
}

/// The last good site, and what is wrong with the book now. Pages ask for this to know when to reload.
#[derive(Clone, Default, Serialize)]
struct Latest {
    #[serde(skip)]
    site: Option<Arc<Site>>,
    build: String,
    errors: Option<String>,
}

type Reply = (u16, &'static str, Vec<u8>);

impl Server {
    /// Port 0 is any free one.
    pub fn bind(root: &Path, port: u16) -> anyhow::Result<Server> {
        let http = tiny_http::Server::http((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| anyhow!("cannot listen on port {port}: {error}; choose another with --port"))?;
        let port = http.server_addr().to_ip().context("the server has no address")?.port();
        Ok(Server { root: root.to_owned(), http, port, latest: Mutex::default() })
    }

    /// Serves until the process ends. `say` hears of each build.
    pub fn run(&self, say: impl Fn(&str)) -> anyhow::Result<()> {
        let (sender, changes) = channel();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access()) {
                sender.send(()).ok();
            }
        })?;
        let mut cache = Cache::default();
        // A book that cannot even be read has no files to watch.
        let manuscript = crate::Manuscript::load(&self.root)?;
        watch(&mut watcher, &manuscript);
        self.build(&mut cache, &mut watcher, &say);
        say(&format!("Serving http://127.0.0.1:{}/ (Ctrl-C stops it)", self.port));
        std::thread::scope(|threads| {
            threads.spawn(|| {
                for request in self.http.incoming_requests() {
                    threads.spawn(|| self.answer(request));
                }
            });
            while wait_for_change(&changes) {
                self.build(&mut cache, &mut watcher, &say);
            }
        });
        Ok(())
    }

    fn build(&self, cache: &mut Cache, watcher: &mut impl Watcher, say: &impl Fn(&str)) {
        let start = SystemTime::now();
        let outcome = crate::Manuscript::load(&self.root).and_then(|manuscript| {
            watch(watcher, &manuscript);
            Site::new(manuscript, &[], cache, &crate::progress_bar("Measuring"))
        });
        let mut latest = self.latest.lock().expect("no thread panicked");
        match outcome {
            Ok(mut site) => {
                let build = start.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos().to_string();
                site.served = Some(build.clone());
                cache.age();
                *latest = Latest { site: Some(Arc::new(site)), build, errors: None };
                say(&format!("Built in {} ms", start.elapsed().unwrap_or_default().as_millis()));
            }
            Err(errors) => say(latest.errors.insert(errors.to_string())),
        }
    }

    fn answer(&self, mut request: Request) {
        let (status, kind, body) = self.reply(&mut request).unwrap_or_else(|error| text(500, format!("{error:#}")));
        let headers = [
            ("Content-Type", kind),
            ("Cache-Control", "no-store"),
            ("X-Content-Type-Options", "nosniff"),
            ("X-Frame-Options", "DENY"),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
        // A reader who has left needs no answer.
        request.respond(headers.fold(Response::from_data(body).with_status_code(status), Response::with_header)).ok();
    }

    fn reply(&self, request: &mut Request) -> anyhow::Result<Reply> {
        let header = |name| {
            request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.to_string())
        };
        let (host, origin) = (header("Host").unwrap_or_default(), header("Origin"));
        // Another site can make a browser send requests here, or point its own name at this address.
        let is_ours = ["127.0.0.1", "localhost"].contains(&host.split(':').next().unwrap_or_default());
        let is_edit = *request.method() == Method::Post;
        if !is_ours || origin.map_or(is_edit, |origin| origin != format!("http://{host}")) {
            return Ok(text(403, "this server answers only its own pages".into()));
        }
        let latest = self.latest.lock().expect("no thread panicked").clone();
        let url = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
        let mut path = percent_encoding::percent_decode_str(url).decode_utf8_lossy().into_owned();
        if path.is_empty() || path.ends_with('/') {
            path += "index.html";
        }
        Ok(match (&latest.site, path.as_str()) {
            (_, "optbook/status") => (200, "application/json", serde_json::to_vec(&latest)?),
            (None, _) => text(503, latest.errors.unwrap_or_default()),
            (Some(site), "optbook/edit") if is_edit => {
                match serde_json::from_reader(request.as_reader().take(MAX_EDIT_BYTES)) {
                    Ok(edit) => (200, "application/json", serde_json::to_vec(&edited(site, &edit))?),
                    Err(error) => text(400, format!("this is no edit, or one above {MAX_EDIT_BYTES} bytes: {error}")),
                }
            }
            (Some(site), path) => match site.file(path)? {
                Some(bytes) => (200, media_type(path), bytes),
                None => text(404, format!("there is no {path}")),
            },
        })
    }
}

fn edited(site: &Site, edit: &editor::Edit) -> serde_json::Value {
    match editor::run(site, edit) {
        Ok(html) => serde_json::json!({ "html": html }),
        Err(errors) => {
            let lines: optbook_base::OrderedSet<String> = errors.0.iter().map(|error| format!("{error}\n")).collect();
            serde_json::json!({ "errors": lines.into_iter().collect::<String>() })
        }
    }
}

/// Folders are watched and not files, since an editor may save by replacing the file.
fn watch(watcher: &mut impl Watcher, manuscript: &crate::Manuscript) {
    let settings = &manuscript.settings;
    let trees =
        [&settings.src, &settings.translations, &settings.traces, &settings.exercises, &settings.root.join("theme")];
    let included = manuscript.lessons.iter().flat_map(|lesson| &lesson.source.included);
    let book_toml = settings.root.join("book.toml");
    let folders = included.chain([&book_toml, &settings.glossary]).filter_map(|file| Some(file.parent()?.join(".")));
    let all = folders
        .map(|path| (path, RecursiveMode::NonRecursive))
        .chain(trees.map(|path| (path.clone(), RecursiveMode::Recursive)));
    for (path, mode) in all.filter_map(|(path, mode)| Some((path.canonicalize().ok()?, mode))) {
        watcher.watch(&path, mode).ok();
    }
}

fn wait_for_change(changes: &Receiver<()>) -> bool {
    let has_changed = changes.recv().is_ok();
    while changes.recv_timeout(SETTLE).is_ok() {}
    has_changed
}

fn text(status: u16, message: String) -> Reply {
    (status, "text/plain; charset=utf-8", message.into_bytes())
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    }
}
