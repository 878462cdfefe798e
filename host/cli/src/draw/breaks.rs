//! Where a row can end in the scripts that have no spaces.

use unicode_width::UnicodeWidthChar;

/// These stay with what is before them: closing punctuation, small kana and signs of length.
const NEVER_FIRST: &str = "、。，．：；！？）］｝〉》」』】〕〗〙〛％・〜～ー々〻ゝゞヽヾ\
    ぁぃぅぇぉっゃゅょゎゕゖァィゥェォッャュョヮヵヶ\u{3000}";
/// These stay with what is after them. The last joins two emoji.
const NEVER_LAST: &str = "（［｛〈《「『【〔〖〘〚＄￥([{“‘«\"'`\u{a0}\u{200d}";

/// Whether a row can end between these two, with no space there.
pub(super) fn can_break(before: char, after: char) -> bool {
    let is_wide = |c: char| c.width() == Some(2);
    let is_skin_tone = matches!(after, '\u{1f3fb}'..='\u{1f3ff}');
    (is_wide(after) || is_wide(before) && (after.is_alphanumeric() || "“‘(".contains(after)))
        && after.width() != Some(0)
        && !is_skin_tone
        && !NEVER_FIRST.contains(after)
        && !NEVER_LAST.contains(before)
}
