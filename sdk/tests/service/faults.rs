//! Refusals, and their words.

use super::*;

#[test]
fn each_cause_has_its_own_kind_code_and_words() {
    use ErrorKind::*;
    let renew = "does not accept the credential, which is wrong, expired or revoked: No. \
                 The user can renew it with `palisade connect tracker`.";
    let widen = "accepts the credential, but it lacks the permission for this: No. \
                 The user can widen it there, or give another with `palisade connect tracker`.";
    for (cause, kind, code, words) in [
        (Cause::Credential, Unauthenticated, "credential", renew),
        (Cause::Permission, Failed, "permission", widen),
        (Cause::Missing, NotFound, "missing", "has no such thing, or hides it from this credential: No."),
        (Cause::Invalid, Invalid, "invalid", "refuses the request: No."),
        (Cause::Conflict, Conflict, "conflict", "reports a conflict: No."),
        (Cause::Rate(None), RateLimited, "rate", "is limiting requests: No. Try again later."),
        (Cause::Rate(Some(1001)), RateLimited, "rate", "is limiting requests: No. Try again in 2 s."),
        (Cause::Slow, TimedOut, "slow", "has stopped it, as it took too long: No. Ask for less."),
        (Cause::Busy, Failed, "busy", "is not available: No."),
        (Cause::Other, Failed, "failed", "has failed: No."),
    ] {
        let error = within(&mut host(), move || Err(cause.saying(" No.\n").error("Tracker")));
        assert_eq!(error, Err(Error::new(kind, format!("Tracker {words}")).with_code(code)));
        assert_eq!(service::unless(&[cause], error.clone()), Ok(None));
        assert_eq!(service::unless(&[Cause::Slow], error).is_ok(), cause == Cause::Slow);
    }
}

#[test]
fn a_redirect_is_named_without_its_query_which_can_be_a_credential() {
    let moved = Reply::new(302, "").header("location", "https://files.test/a.zip?signature=hunter2");
    assert_eq!(
        message(get(&mut answering("GET", "/a", [moved]))),
        "Tracker has failed: 302 it redirects to https://files.test/a.zip."
    );
}

#[test]
fn a_status_has_its_usual_cause() {
    use Cause::*;
    let statuses = [400, 401, 403, 404, 409, 410, 412, 422, 429, 500, 502, 504, 304];
    let causes = [
        Invalid,
        Credential,
        Permission,
        Missing,
        Conflict,
        Missing,
        Conflict,
        Invalid,
        Rate(None),
        Other,
        Busy,
        Busy,
        Other,
    ];
    assert_eq!((statuses.map(Cause::of), Cause::of(204)), (causes.map(Some), None));
}

#[test]
fn the_services_words_are_found_wherever_it_puts_them_and_are_kept_short() {
    for (body, said) in [
        (r#"{"message": "Bad", "errors": ["name"]}"#, r#" Bad ["name"]"#),
        (r#"{"error": {"message": "Bad"}}"#, " Bad"),
        (r#"{"error": "e1", "error_description": "Bad"}"#, " Bad"),
        (r#"{"name": ["is taken"], "hint": null}"#, r#" {"name":["is taken"]}"#),
        ("Plain\ntext", " Plain text"),
        ("", ""),
        (&"x".repeat(900), &format!(" {}…", "x".repeat(596))),
    ] {
        let result = get(&mut answering("GET", "/a", [Reply::new(400, body)]));
        assert_eq!(message(result), format!("Tracker refuses the request: 400{said}."));
    }
}

#[test]
fn a_web_page_or_a_missing_setting_points_to_connect() {
    let mut host = answering("GET", "/a", [Reply::new(200, "<html>\nSign in")]);
    assert_eq!(
        message(within(&mut host, || Ok(API.get("/a").value()?.to_string()))),
        "The answer is not JSON, so the address given to `palisade connect tracker` may not be the API's: <html> Sign in"
    );
    assert_eq!(
        message(within(&mut host, || service::required("team"))),
        "The connection has no team. The user can run `palisade connect tracker`."
    );
}
