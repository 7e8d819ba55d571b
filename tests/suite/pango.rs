//! Lines at rest against Pango's, in the same font.

use crate::support::*;

const LATIN: &str = "Wild Waves of the office: AVA’s fjord, 1,250 (Tour)";

/// A font, a language and a line.
const LINES: [(&str, &str, &str); 36] = [
    ("EB Garamond 12", "en", LATIN),
    ("Inter", "en", LATIN),
    ("Noto Serif", "en", LATIN),
    ("Noto Serif", "vi", "Tiếng Việt về thử nấu phở"),
    ("Noto Serif", "el", "Ξεσκεπάζω την ψυχοφθόρα βδελυγμία"),
    ("Noto Serif", "ru", "Съешь же ещё этих мягких булок"),
    ("Noto Naskh Arabic", "ar", "كل كلمة هنا معلّقة بخيط لا ينقطع"),
    ("Noto Serif Hebrew", "he", "כָּל מִלָּה כָּאן תְּלוּיָה עַל חוּט"),
    ("Noto Sans Devanagari", "hi", "यहाँ हर शब्द एक सूत्र से लटका है क्षितिज"),
    ("Noto Sans Thai", "th", "ทุกคำที่นี่แขวนอยู่บนเส้นด้าย"),
    ("Noto Sans CJK JP", "ja", "直す骨と海の角、すべての言葉"),
    ("Noto Sans CJK SC", "zh-CN", "这里的每个字都悬在一根线上"),
    ("Noto Sans CJK KR", "ko", "오늘은 바람이 조용하게 불어옵니다"),
    ("Noto Sans Bengali", "bn", "এখানে প্রতিটি শব্দ সুতোয় ঝুলছে"),
    ("Noto Sans Tamil", "ta", "ஒவ்வொரு சொல்லும் நூலில்"),
    ("Noto Sans Telugu", "te", "ప్రతి పదం దారానికి వేలాడుతుంది"),
    ("Noto Sans Kannada", "kn", "ಪ್ರತಿ ಪದವೂ ದಾರದಲ್ಲಿ ತೂಗುತ್ತದೆ"),
    ("Noto Sans Malayalam", "ml", "ഓരോ വാക്കും നൂലിൽ തൂങ്ങുന്നു"),
    ("Noto Sans Gujarati", "gu", "દરેક શબ્દ દોરા પર લટકે છે"),
    ("Noto Sans Gurmukhi", "pa", "ਹਰ ਸ਼ਬਦ ਧਾਗੇ ਨਾਲ ਲਟਕਦਾ ਹੈ"),
    ("Noto Sans Oriya", "or", "ପ୍ରତ୍ୟେକ ଶବ୍ଦ ସୂତାରେ ଝୁଲୁଛି"),
    ("Noto Sans Sinhala", "si", "සෑම වචනයක්ම නූලක එල්ලී ඇත"),
    ("Noto Sans Khmer", "km", "ពាក្យនីមួយៗព្យួរលើអំបោះ"),
    ("Noto Sans Lao", "lo", "ທຸກຄຳຢູ່ນີ້ຫ້ອຍຢູ່ເສັ້ນດ້າຍ"),
    ("Noto Sans Myanmar", "my", "စကားလုံးတိုင်း ချည်မျှင်ပေါ်မှာ"),
    ("Noto Serif Tibetan", "bo", "བཀྲ་ཤིས་བདེ་ལེགས་སྐུ་གཟུགས"),
    ("Noto Sans Ethiopic", "am", "እያንዳንዱ ቃል በክር ላይ ተንጠልጥሏል"),
    ("Noto Sans Georgian", "ka", "ყოველი სიტყვა ძაფზე კიდია"),
    ("Noto Sans Armenian", "hy", "Ամեն բառ կախված է թելից"),
    ("Noto Sans Syriac", "syr", "ܟܠ ܡܠܬܐ ܬܠܝܐ ܒܚܘܛܐ"),
    ("Noto Sans Thaana", "dv", "ކޮންމެ ބަހެއް ދިވެހިރާއްޖެ"),
    ("Noto Sans NKo", "nqo", "ߒߞߏ ߞߊ߲ ߛߓߍߟߌ ߘߐ߫"),
    ("Noto Sans Adlam", "ff", "𞤀𞤣𞤤𞤢𞤥 𞤆𞤵𞤤𞤢𞤪"),
    ("Noto Sans Javanese", "jv", "ꦲꦏ꧀ꦱꦫꦗꦮꦲꦤꦕꦫꦏ"),
    ("Noto Sans Cherokee", "chr", "ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ ᎣᏏᏲ"),
    ("Noto Sans Mongolian", "mn", "ᠮᠣᠩᠭᠣᠯ ᠪᠢᠴᠢᠭ ᠦᠰᠦᠭ"),
];

fn pango(font: &str, language: &str, words: &str) -> Image {
    let folder = Folder::new();
    let options = "--no-display --dpi=72 --hinting=none --hint-metrics=off --subpixel-positions --antialias=gray \
                   --margin=60 --background=black --foreground=white --output=line.png";
    let line = [format!("--font={font}, 64"), format!("--language={language}"), format!("--text={words}")];
    succeeds(folder.tool("pango-view", options).args(line));
    folder.image("line.png").trimmed()
}

/// The share of one picture's ink that has none within two pixels of it in the other.
fn stray_ink(ours: &Image, theirs: &Image) -> f64 {
    let [width, height] = theirs.size();
    let near = |middle: usize, end: usize| middle.saturating_sub(2)..(middle + 3).min(end);
    let is_matched = |&[x, y]: &[usize; 2]| {
        near(y, height).any(|y| near(x * width / ours.width, width).any(|x| theirs.pixels[y * width + x][1] > 60))
    };
    let ink = ours.places(|pixel| pixel[1] > 160);
    ink.iter().filter(|at| !is_matched(at)).count() as f64 / ink.len() as f64
}

/// How far apart their widths are, and their forms, as shares.
fn differences(ours: &Image, theirs: &Image) -> [f64; 2] {
    [(ours.width as f64 / theirs.width as f64 - 1.0).abs(), stray_ink(ours, theirs).max(stray_ink(theirs, ours))]
}

#[test]
fn every_line_has_pangos_width_and_forms() {
    let mut wrong = Vec::new();
    for (font, language, words) in LINES {
        let ours = line_of(words, &[&format!("font={font}"), &format!("language={language}")]);
        let theirs = pango(font, language, words);
        let [width, forms] = differences(&ours, &theirs);
        println!("{font}, {language}: {:.2}% in width, {:.2}% of the ink", 100.0 * width, 100.0 * forms);
        // For comparing by eye.
        for (image, side) in [(&ours, "ours"), (&theirs, "pango")] {
            image.save(&format!("{}/line-{language}-{font}-{side}.png", env!("CARGO_TARGET_TMPDIR")));
        }
        if width > 0.01 || forms > 0.01 {
            wrong.push((font, language, width, forms));
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_line_without_kerning_or_joins_would_not_pass() {
    let unkerned = line_of(LATIN, &["font=EB Garamond 12", "features=-kern"]);
    assert!(differences(&unkerned, &pango("EB Garamond 12", "en", LATIN))[1] > 0.01);
    let (font, language, words) = LINES[6];
    let unjoined = line_of(words, &[&format!("font={font}"), "features=-medi"]);
    assert!(differences(&unjoined, &pango(font, language, words))[1] > 0.01);
}
