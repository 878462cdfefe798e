//! Tavily and Perplexity, which each answer one POST with one page.

use palisade_sdk::Result;
use palisade_sdk::serde_json::{Value, json};
use palisade_sdk::service::{Api, Cause, Fault, Fields, Found, Reply};

use crate::{Answer, MOST, Provider, Question, results};

pub const TAVILY: Provider =
    Provider { title: "Tavily", ask: tavily, excerpt: "/content", date: "/published_date" };
pub const PERPLEXITY: Provider =
    Provider { title: "Perplexity", ask: perplexity, excerpt: "/snippet", date: "/date" };

/// A little more than an excerpt shows.
const TOKENS_PER_PAGE: u32 = 256;

fn tavily(question: &Question) -> Result<Answer> {
    let api = Api { fault: tavily_fault, ..Api::new(TAVILY.title) };
    let sites = question.site.as_ref().map(|site| [site]);
    ask(api, question, json!({"include_domains": sites, "time_range": question.recency}))
}

fn tavily_fault(reply: &Reply) -> Option<Fault> {
    let (usual, said) = (reply.fault()?, reply.json().unwrap_or_default().text("/detail/error"));
    // These mean that the plan's or the key's allowance is spent, which no wait mends.
    let cause = if matches!(reply.status, 432 | 433) { Cause::Permission } else { usual.cause };
    Some(cause.saying(if said.is_empty() { usual.said } else { format!("{} {said}", reply.status) }))
}

fn perplexity(question: &Question) -> Result<Answer> {
    let body = json!({
        "search_domain_filter": question.site.as_ref().map(|site| [site]),
        "search_recency_filter": question.recency,
        "max_tokens_per_page": TOKENS_PER_PAGE,
    });
    ask(Api::new(PERPLEXITY.title), question, body)
}

fn ask(api: Api, question: &Question, mut body: Value) -> Result<Answer> {
    body["query"] = question.query.as_str().into();
    // One too many tells whether there are more.
    body["max_results"] = MOST.min(question.limit + 1).into();
    let items = results(api.title, &api.post("/search", body).reads().value()?)?;
    Ok((Found::first(question.limit as usize, items), None))
}
