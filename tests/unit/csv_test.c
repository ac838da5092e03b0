/* What the stage `csv` makes of a document. */
#include "tests/support/documents.h"

SUITE(csv);

#define TWO_ORDERS                                                                                  \
    "{\"id\": \"A-1\", \"customer\": {\"name\": \"Berg, Zoë\"}, \"unit_count\": 1200, \"price\": " \
    "9.5}\n"                                                                                        \
    "{\"id\": \"A-2\", \"unit_count\": 3}\n"

Test(csv, documents_read_as_people_save_them) {
    const char *const savings[] = {
        "id,customer.name,unit_count,price\nA-1,\"Berg, Zoë\",1200,9.5\nA-2,,3,\n",
        "id;customer.name;unit_count;price\nA-1;Berg, Zoë;1 200;9,50\nA-2;;3;",
        "id\tcustomer.name\tunit_count\tprice\nA-1\tBerg, Zoë\t1200.0\t9.5\nA-2\t\t3\t\n",
        "id|customer.name|unit_count|price\rA-1|Berg, Zoë|1200|9.5\rA-2||3|\r",
        "\xEF\xBB\xBF ID , Customer Name,Unit-Count,PRICE\r\nA-1, \"Berg, Zoë\" ,1200 , "
        "9.5\r\nA-2,,3,\r\n",
        "\"price\",\"unitCount\",\"id\",\"customer_name\"\n\"9.5\",\"1,200.00\",\"A-1\",\"Berg, "
        "Zoë\"\n\"\",\"3\",\"A-2\",\"\"\n",
        "\n\nid,customer.name,unit_count,price,,\n,,,,,\nA-1,\"Berg, Zoë\",1200,9.5,,\n  "
        "\n\nA-2,,3,,,\n,,\n",
        "sep=;\nOrders of \"North\";;;\nPrice;in "
        "euros;;\n\nid;customer.name;unit_count;price\nA-1;Berg, Zoë;1200;9.5\nA-2;;3;\n",
        "id,customer.name,unit_count,price\nA-1,\"Berg, "
        "Zoë\",1200,9.5\nid,customer.name,unit_count,price\nA-2,,3,\n",
    };
    for (size_t index = 0; index < HOP_COUNT(savings); index++)
        EXPECT_ORDERS("[csv]", savings[index], TWO_ORDERS);

    EXPECT_REFUSAL("[csv]", "A-1,3\nA-2,4\n", "csv: line 1: there is no header");
    EXPECT_REFUSAL("[csv]", "id,prise\n",
                   "line 1: paper.Order has no field \"prise\". Did you mean \"price\"?");
    EXPECT_REFUSAL("[csv]", "id\nA-1\nZo\xEB\n", "line 3: the text is not UTF-8");
    EXPECT_REFUSAL("[csv]", "PK\x03\x04", "a zip archive or a workbook");
    EXPECT_REFUSAL("[csv]", "\x1F\x8B\x08", "Put the stage gunzip before this one");
    EXPECT_REFUSAL("[csv]", " \n", "the document is empty");
}

Test(csv, no_value_is_lost_or_shifted_in_silence) {
    EXPECT_REFUSAL("[csv]", "id,phone\nA-1,1\nA-2,Berg, Ada\n", "line 3: the row has 3 cells");
    EXPECT_REFUSAL("[csv]", "id,phone,price\nA-1,1,2\nA-2,1", "line 3: the row has 2 cells");
    EXPECT_REFUSAL("[csv]", ",id\n7,A-1\n", "line 2: column 1 has a value, but no heading");
    EXPECT_REFUSAL("[csv]", "id,ID\n", "the columns \"id\" and \"ID\" are for the same field");
    EXPECT_REFUSAL("[csv]", "A-0,1\nid,price\nA-1,2\n",
                   "line 1: this row has too many values for a title");
    EXPECT_REFUSAL("[csv]", "id,phone\nA-1,\"1\nA-2,2\nA-3,3\n",
                   "line 2: a quoted cell begins here");
    EXPECT_REFUSAL("[csv]", "id,phone\n\"A\n1\",1\nA-2,5\" disk\n",
                   "line 4: a quote is out of place");
    EXPECT_REFUSAL("[csv]", "phone,email\n1,a@b\n",
                   "only one of the fields \"phone\" and \"email\"");
    EXPECT_REFUSAL("[csv]", text_of("id\n%s", repeated("x,", 5000)), "the limit of 4096 values");
}

Test(csv, total_row_is_no_record_unless_it_is_said_to_be) {
    const char *document = "id,unit_count\nA-1,3\nTOTAL,3\n";
    EXPECT_REFUSAL("[csv]", document, "line 3: the row looks like a total");
    EXPECT_ORDERS("[{csv: {total_rows: ignore}}]", document,
                  "{\"id\": \"A-1\", \"unit_count\": 3}");
    EXPECT_ORDERS("[{csv: {total_rows: read}}]", "id\nShell\nTotal\n",
                  "{\"id\": \"Shell\"}\n{\"id\": \"Total\"}");
    EXPECT_ORDERS("[csv]", "id\nTotal\n", "{\"id\": \"Total\"}");
}

Test(csv, ambiguous_number_needs_the_decimal_mark) {
    EXPECT_REFUSAL("[csv]", "id;price\nA;1.234\n",
                   "line 2: column \"price\": \"1.234\" could have decimals or thousands");
    EXPECT_REFUSAL("[csv]", "id,price\nA,\"1,234\"\n", "could have decimals or thousands");
    EXPECT_REFUSAL("[csv]", "id,unit_count\nA,5.000\n", "could have decimals or thousands");
    EXPECT_ORDERS("[csv]", "price\n1.234\n", "{\"price\": 1.234}");
    EXPECT_ORDERS("[{csv: {decimal: ','}}]", "unit_count;price\n5.000;1,234\n",
                  "{\"unit_count\": 5000, \"price\": 1.234}");
    EXPECT_ORDERS("[{csv: {decimal: .}}]", "unit_count;price\n5.000;1,234\n",
                  "{\"unit_count\": 5, \"price\": 1234}");
    EXPECT_REFUSAL("[{csv: {decimal: ','}}]", "price\n9.5\n", "is not a number like 1234,5");
    EXPECT_ORDERS("[csv]",
                  "price;balance;weight\n1.234.567,5;\xE2\x88\x92"
                  "1'000;0,125\n2.5e-3;+007;\n",
                  "{\"price\": 1234567.5, \"balance\": -1000, \"weight\": 0.125}\n{\"price\": "
                  "0.0025, \"balance\": 7}");
}

Test(csv, value_has_to_fit_its_field) {
    EXPECT_ORDERS("[csv]", "balance,offset\n-9223372036854775808,-2147483648\n0,2147483647\n",
                  "{\"balance\": \"-9223372036854775808\", \"offset\": -2147483648}\n{\"balance\": "
                  "0, \"offset\": 2147483647}");
    EXPECT_REFUSAL("[csv]", "offset\n2147483648\n", "does not fit in the type sfixed32");
    EXPECT_REFUSAL("[csv]", "unit_count\n-1\n", "does not fit in the type uint32");
    EXPECT_REFUSAL("[csv]", "balance\n18446744073709551616\n", "does not fit in 64 bits");
    EXPECT_REFUSAL("[csv]", "balance\n1.23457E+11\n", "may have lost digits");
    EXPECT_REFUSAL("[csv]", "unit_count\n2.5\n", "is not a whole number");
    EXPECT_REFUSAL("[csv]", "weight\n1e39\n", "does not fit in the type float");
    EXPECT_REFUSAL("[csv]", "price\n$5\n", "\"$5\" is not a number");
    EXPECT_REFUSAL("[csv]", "price\n12 34\n", "is not a number");
    EXPECT_REFUSAL("[csv]", "is_paid\nperhaps\n", "is none of true, false");
    EXPECT_REFUSAL("[csv]", "speed\nslow\n", "is none of SPEED_NORMAL, SPEED_NEXT_DAY");
    EXPECT_ORDERS("[csv]",
                  "is paid,speed,tags,tags,wait\nYES,Next day,a,b,1.5s\n0,5,\"[\"\"c\"\"]\",,\n",
                  "{\"is_paid\": true, \"speed\": 5, \"tags\": [\"a\", \"b\"], \"wait\": "
                  "\"1.5s\"}\n{\"speed\": 5, \"tags\": [\"c\"]}");
}

Test(csv, date_whose_order_is_in_doubt_needs_its_format) {
    EXPECT_ORDERS("[csv]",
                  "placed\n2030-02-01\n2030-02-01 03:04\n1969-12-31T23:00:00.123456789-00:30\n",
                  "{\"placed\": \"2030-02-01T00:00:00Z\"}\n{\"placed\": "
                  "\"2030-02-01T03:04:00Z\"}\n{\"placed\": \"1969-12-31T23:30:00.123456789Z\"}");
    EXPECT_REFUSAL("[csv]", "placed\n01/02/2030\n", "\"01/02/2030\" is not a date like 2030-01-31");
    EXPECT_ORDERS(
        "[csv]",
        "placed\n2030/02/01 03:04\n1.2.2030 03:04\n01 Feb 2030 03:04\n\"February 1, 2030 03:04\"\n",
        repeated("{\"placed\": \"2030-02-01T03:04:00Z\"}\n", 4));
    EXPECT_REFUSAL("[csv]", "placed\n01/02/03\n", "is not a date");
    EXPECT_REFUSAL("[csv]", "placed\n31.02.2030\n", "is not a date");
    const char *day_first = "[{csv: {date_format: '%d/%m/%Y'}}]";
    EXPECT_ORDERS(day_first, "placed\n01/02/2030\n", "{\"placed\": \"2030-02-01T00:00:00Z\"}");
    EXPECT_REFUSAL(day_first, "placed\n31/02/2030\n", "is not a date of the date_format");
    EXPECT_REFUSAL(day_first, "placed\n01/02/30\n", "is not a date of the date_format");
}

Test(csv, options_describe_a_partners_file) {
    EXPECT_ORDERS(
        "[{csv: {columns: {Nr: id, Ort: customer.city, Notiz: ''}, encoding: windows-1252}}]",
        "NR;Ort;Notiz;price\n7;K\xF6ln;x;2\n",
        "{\"id\": \"7\", \"customer\": {\"city\": \"Köln\"}, \"price\": 2}");
    EXPECT_ORDERS("[{csv: {columns: [id, '', price]}}]", "7;x;2\n",
                  "{\"id\": \"7\", \"price\": 2}");
    EXPECT_ORDERS("[{csv: {separator: '~', unknown_fields: ignore}}]", "~id~colour\n0~7~red\n",
                  "{\"id\": \"7\"}");
    EXPECT_REFUSAL("[{csv: {encoding: ascii}}]", "id\n\n\xF6\n", "line 3: a character does not");
    EXPECT_ORDERS("[csv]", "id\r\n\"two\r\nlines\"\r\n", "{\"id\": \"two\\nlines\"}");
    EXPECT_ORDERS("[csv]", "id,price\n", "");
}

Test(csv, separator_of_a_file_without_a_header_is_not_guessed) {
    const char *document = "\nA-1;12,50\nA-2;7,25\n";
    const char *orders = "{\"id\": \"A-1\", \"price\": 12.5}\n{\"id\": \"A-2\", \"price\": 7.25}";
    const char *listed = "[{csv: {columns: [id, price]}}]";
    const char *with_comma = "[{csv: {columns: [id, price], decimal: ','}}]";
    EXPECT_REFUSAL(listed, document,
                   "line 2: either \",\" or \";\" could separate the cells. Say which, with the "
                   "stage's option separator");
    EXPECT_REFUSAL(with_comma, "A|1\t12,50\n", "line 1: either a tab or \"|\" could separate");
    EXPECT_ORDERS(with_comma, document, orders);
    EXPECT_ORDERS(with_comma, "A-1,\"12,50\"\nA-2,\"7,25\"\n", orders);
    EXPECT_ORDERS("[{csv: {columns: [id, price], separator: ;}}]", document, orders);
    EXPECT_ORDERS("[{csv: {columns: [price], decimal: ','}}]", "12,50\n", "{\"price\": 12.5}");
    EXPECT_ORDERS("[{csv: {decimal: ','}}]", "price\n12,50\n", "{\"price\": 12.5}");

    const char *order = "{\"id\": \"A;1\", \"price\": 2}";
    EXPECT_TEXT(received(listed, sent(listed, order, "")), as_orders(order));
}

Test(csv, earlier_file_is_not_taken_for_a_title) {
    const char *const joins[] = {
        "id;phone\nA-1;1\nid,phone\nA-2,2\n",
        "id,phone\nA-1,1\nid,phone,price,weight\nA-2,2,3,4\n",
        "id\nA-1\nid,phone\nA-2,2\n",
        "id|colour\nA-1|red\nid,phone,price,weight\nA-2,2,3,4\n",
        "id\n5\" disk\nid,phone\nA-2,2\n",
    };
    for (size_t index = 0; index < HOP_COUNT(joins); index++)
        EXPECT_REFUSAL("[csv]", joins[index],
                       "line 1: this row looks like a header, and so does line 3");
    EXPECT_REFUSAL("[csv]", "Orders\nA-1;1\nid,phone\nA-2,2\n",
                   "line 2: this row has too many values for a title");
    EXPECT_ORDERS("[csv]", "Orders, North\nMarch\nid;phone;price\nA-1;;\n", "{\"id\": \"A-1\"}");
}

Test(csv, later_header_is_not_taken_for_a_record) {
    const char *const joins[] = {
        "id,phone\nA-1,1\nPhone,Id\n2,A-2\n",
        "id,phone\nA-1,1\n\xEF\xBB\xBFphone,id\n2,A-2\n",
        "id,phone\nA-1,1\nemail,tags\na@b,x\n",
        "id,phone\nA-1,1\nid,fax\nA-2,2\n",
        "id,colour\nA-1,red\ncolour,id\nblue,A-2\n",
        "id,phone,\nA-1,1,\n,id,phone\n,A-2,2\n",
        "id\nA-1\nID\nA-2\n",
    };
    for (size_t index = 0; index < HOP_COUNT(joins); index++)
        EXPECT_REFUSAL("[{csv: {unknown_fields: ignore}}]", joins[index],
                       "line 3: the row looks like another header");
    EXPECT_REFUSAL("[{csv: {columns: [id, phone]}}]", "Phone,Id\n1,A-1\n",
                   "line 1: the row looks like another header");
    EXPECT_ORDERS("[{csv: {columns: {Nr: id}}}]", "Nr,phone\nA-1,1\nID,Phone\nA-2,2\n",
                  "{\"id\": \"A-1\", \"phone\": \"1\"}\n{\"id\": \"A-2\", \"phone\": \"2\"}");
}

Test(csv, value_may_be_the_name_of_a_field) {
    EXPECT_ORDERS("[csv]", "id,tags,tags\n1,,\n2,email,phone\n",
                  "{\"id\": \"1\"}\n{\"id\": \"2\", \"tags\": [\"email\", \"phone\"]}");
    EXPECT_ORDERS("[csv]", "email,tags\na,\nb,email\n",
                  "{\"email\": \"a\"}\n{\"email\": \"b\", \"tags\": [\"email\"]}");
    EXPECT_ORDERS("[csv]", "id\nid\n", "{\"id\": \"id\"}");
}
