use super::Roster;

fn read(bytes: &[u8]) -> Vec<String> {
    let roster = Roster::parse(bytes).unwrap();
    roster.students().iter().map(|student| format!("{} {} {:?}", student.id, student.n, student.columns)).collect()
}

fn refusal(bytes: &[u8]) -> String {
    let mistake = Roster::parse(bytes).unwrap_err();
    format!("{}: {}", mistake.line.unwrap_or_default(), mistake.message)
}

#[test]
fn every_way_of_saving_gives_the_same_students() {
    let expected = [r#"s01 1 {"lab_room": "Café, 2"}"#, r#"007 12 {"lab_room": ""}"#];
    for text in [
        "id,n,lab_room\ns01,1,\"Café, 2\"\n007,12,\n",
        "\u{feff}ID;N;Lab Room\r\ns01;1;Café, 2\r\n007;12;\r\n;;\r\n",
        "sep=;\rid;n;lab_room\rs01;1,00;Café, 2\r007;12.0",
        "Networks, autumn\n\n\tLab room \t Id\tn\n\n\tCafé, 2\u{a0}\t s01\t01\n\t\t007\t12\t\t\n",
        "id;n;lab_room\ns01;1;Café, 2\n#s02;2;left\nid;n;lab_room\n007;12\n",
    ] {
        assert_eq!(read(text.as_bytes()), expected, "{text}");
    }
    let unicode_text = "\u{feff}id\tn\tlab_room\r\ns01\t1\tCafé, 2\r\n007\t12\t\r\n";
    assert_eq!(read(&unicode_text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
}

#[test]
fn a_mistake_names_its_row() {
    for (text, expected) in [
        ("Title\r\n\r\nid,n\r\ns01,1\r\n\r\n\r\nS01,2\r\n", "7: the id `S01` is in row 4 too"),
        ("id,n\ns01,1\ns02,01\n", "3: the number 1 is in row 2 too"),
        ("id,n\na/b,1\n", "2: `a/b` cannot be an id"),
        ("id,n\n1.2E+08,1\n", "2: `1.2E+08` cannot be an id"),
        ("id,n\n,1\n", "2: this row has no id"),
        ("id,n\ns01,1.000\n", "2: `s01` has `1.000` in the column `n`"),
        ("id,n\ns01,1\ns02\n", "3: `s02` has nothing in the column `n`"),
        ("id,n\ns01,1\ns02,2\nTotal,3\n", "4: `Total` looks like a row of sums, not a student"),
        ("id,n,room\ns01,1,a,b\n", "2: this row has more cells than the header"),
        ("id,n,room\ns01,1,\"a\ns02,2,b\n", "2: a quote is never closed"),
        ("id,n,N\n", "1: two columns are called `n`"),
        ("id,room\ns01,a\n", "1: the header has no column `n`"),
        ("s01,1\n", "0: no row names a column `id`"),
        ("id,n\n", "0: there is no student below the header"),
    ] {
        assert_eq!(refusal(text.as_bytes()), expected);
    }
    assert_eq!(refusal(b"id,n,room\ns01,1,Caf\xe9\n"), "0: this is not UTF-8 text");
}
