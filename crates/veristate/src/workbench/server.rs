//! The routes, and who may use them.
//!
//! No route takes a path, so nothing is served but the page and what is known of the one file. The
//! token keeps out other users of the machine. The Host keeps out a web site whose name has been
//! made to mean this machine.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use constant_time_eq::constant_time_eq;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::checker::Checker;
use super::questions::{Question, Vocabulary};
use super::simulation;
use crate::Report;
use crate::guard::guarded;

#[derive(Clone)]
pub(super) struct Access {
    pub address: SocketAddr,
    pub token: String,
}

type Shared = State<Arc<Checker>>;

pub(super) fn run(listener: TcpListener, access: Access, checker: Arc<Checker>) -> io::Result<()> {
    let routes = Router::new()
        .route("/", get(async || Html(crate::show::workbench())))
        .route("/status", get(async |checker: Shared| Json(checker.status())))
        .route("/findings", get(findings))
        .route("/check", post(async |checker: Shared| done(|| checker.check_file())))
        .route("/cancel", post(async |checker: Shared| done(|| checker.cancel())))
        .route("/trial", post(async |checker: Shared, Json(it)| done(|| checker.try_out(it))))
        .route("/sentence", post(sentence))
        .route("/simulation", post(simulation))
        .with_state(checker)
        .layer(middleware::from_fn_with_state(access, admit));
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime
        .block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })
}

async fn admit(State(access): State<Access>, request: Request, next: Next) -> Response {
    #[derive(Deserialize)]
    struct Pass {
        token: String,
    }
    let host =
        request.headers().get(header::HOST).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    let is_here =
        matches!(name, "127.0.0.1" | "localhost") && port.parse() == Ok(access.address.port());
    let pass = Query::<Pass>::try_from_uri(request.uri());
    let has_token =
        pass.is_ok_and(|it| constant_time_eq(it.token.as_bytes(), access.token.as_bytes()));
    let mut response = match is_here && has_token {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "open the address that `veristate serve` printed")
            .into_response(),
    };
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn done(action: impl FnOnce()) -> Json<()> {
    action();
    Json(())
}

async fn findings(State(checker): Shared) -> Response {
    answer(move || {
        let findings = checker.findings().ok_or(NOT_YET)?;
        let trial = findings.trial.as_ref().map(|(question, it)| json!({"question": question, "file": it.view}));
        Ok(json!({
            "revision": findings.revision,
            "edition": findings.edition,
            "file": findings.file.view,
            "vocabularies": findings.file.report.input.as_deref().map(Vocabulary::all).unwrap_or_default(),
            "trial": trial,
        }))
    })
    .await
}

async fn sentence(State(checker): Shared, Json(question): Json<Question>) -> Response {
    answer(move || {
        question.sentence(&checker.path, &checker.options).map_err(|it| first_error(&it))
    })
    .await
}

async fn simulation(State(checker): Shared, Json(request): Json<simulation::Request>) -> Response {
    answer(move || request.answer(&*checker.findings().ok_or(NOT_YET)?)).await
}

const NOT_YET: &str = "the file has not been checked yet";

/// Does `work` on a thread of its own, so that a search can be cancelled meanwhile.
async fn answer<T: Serialize + Send + 'static>(
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Response {
    let outcome = tokio::task::spawn_blocking(|| {
        guarded("", work).map_err(|bug| first_error(&bug)).flatten()
    });
    match outcome.await.expect("the work is guarded") {
        Ok(value) => Json(value).into_response(),
        Err(why) => (StatusCode::UNPROCESSABLE_ENTITY, why).into_response(),
    }
}

fn first_error(report: &Report) -> String {
    report.diagnostics.first().map(|it| it.remark.message.clone()).unwrap_or_default()
}
