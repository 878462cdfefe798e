//! Which language a locale, a tag or a browser gets.

use crate::Language;

fn of(variables: &str) -> Option<&'static str> {
    let value = |name: &str| {
        variables.split(' ').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
    };
    Language::of_variables(value).map(Language::tag)
}

#[test]
fn the_locale_is_read_as_gettext_reads_it() {
    let cases = [
        ("LANG=zh_CN.UTF-8", "zh-CN"),
        ("LANG=zh_SG", "zh-CN"),
        ("LANG=es_MX", "es"),
        ("LANG=de_DE@euro", "de"),
        ("LANG=yo_NG.utf8", "yo"),
        ("LANG=ko_KR.UTF-8", "en"),
        ("LANG=fr_FR LC_MESSAGES=ja_JP", "ja"),
        ("LANG=fr_FR LC_MESSAGES=ja_JP LC_ALL=de_AT", "de"),
        ("LANG=fr_FR LC_ALL= LANGUAGE=", "fr"),
        // The first that is set is the locale, translated or not.
        ("LANG=fr_FR LC_ALL=ko_KR", "en"),
        ("LANG=fr_FR LC_ALL=C", "en"),
        ("LC_ALL=en_US LANGUAGE=ca:es:fr", "es"),
        ("LANG=fr_FR LANGUAGE=en_GB:de", "en"),
        ("LANG=fr_FR LANGUAGE=br", "fr"),
        ("LANG=C LANGUAGE=de", "en"),
        ("LANG=C.UTF-8 LANGUAGE=de", "en"),
        ("LANG=POSIX LANGUAGE=de", "en"),
        ("LANG=zh_TW.UTF-8", "en"),
        ("LANG=zh_HK LANGUAGE=zh_HK:zh:ja", "ja"),
        ("LANG=zh_TW LANGUAGE=zh_TW:zh_CN", "zh-CN"),
    ];
    for (variables, tag) in cases {
        assert_eq!(of(variables), Some(tag), "{variables}");
    }
    assert_eq!([of(""), of("LANGUAGE=de")], [None, None]);
}

#[test]
fn a_browser_gets_what_it_weighs_most() {
    let best = |header| Language::accepted(header).map_or("none", Language::tag);
    assert_eq!(
        ["pt-BR, fr;q=0.5, ES-419;q=0.8", "de;q=0, ja", "zh-Hans-HK", "zh-Hant,zh;q=0.9", "*", "de;q=x"]
            .map(best),
        ["es", "ja", "zh-CN", "none", "none", "none"]
    );
}

#[test]
fn no_list_of_preferences_causes_a_panic_or_a_language_that_it_does_not_name() {
    let pieces = ["de", "zh", "-", "_", "TW", ".", "@", ",", ";", "q=", "NaN", "1", "é", " ", ":"];
    let mut random = fastrand::Rng::with_seed(10);
    for _ in 0..3000 {
        let text = String::from_iter((0..random.usize(..9)).map(|_| pieces[random.usize(..pieces.len())]));
        let found = [Language::accepted(&text), Language::of_variables(|_| Some(text.clone()))];
        for language in found.into_iter().flatten().filter(|language| *language != Language::ENGLISH) {
            assert!(text.contains(&language.tag()[..2]), "{text:?} gave {language:?}");
        }
    }
}
