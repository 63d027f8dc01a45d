#include "io/model/json.h"

#include <cstring>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <rapidjson/writer.h>

namespace {

using rapidjson::SizeType;
using rapidjson::UTF8;

struct Handler : rapidjson::BaseReaderHandler<UTF8<>, Handler> {
    const json_events &to;
    explicit Handler(const json_events &events) : to(events) {}

    bool RawNumber(const char *digits, SizeType length, bool) {
        return to.number(to.user, digits, length);
    }
    bool String(const char *text, SizeType length, bool) {
        return to.text(to.user, text, length, false);
    }
    bool Key(const char *text, SizeType length, bool) {
        return to.text(to.user, text, length, true);
    }
    bool Null() {
        return to.mark(to.user, 'n');
    }
    bool Bool(bool flag) {
        return to.mark(to.user, flag ? 't' : 'f');
    }
    bool StartArray() {
        return to.mark(to.user, '[');
    }
    bool EndArray(SizeType) {
        return to.mark(to.user, ']');
    }
    bool StartObject() {
        return to.mark(to.user, '{');
    }
    bool EndObject(SizeType) {
        return to.mark(to.user, '}');
    }
};

struct Cursor {
    using Ch = char;
    char *at;
    void Put(char c) {
        *at++ = c;
    }
    void Flush() {}
};

} // namespace

json_fault json_parse(char *document, size_t size, const json_events *events) {
    /* RapidJSON's own conversion of numbers is either inexact or slow. */
    constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseValidateEncodingFlag |
                               rapidjson::kParseNumbersAsStringsFlag;
    rapidjson::InsituStringStream stream(document);
    Handler handler(*events);
    rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, handler);
    if (result && stream.Tell() < size) /* it takes a NUL for the end */
        result.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream.Tell());
    if (result.Code() == rapidjson::kParseErrorTermination)
        return {"a number is too large, or a text holds a zero byte", result.Offset()};
    return {result ? nullptr : rapidjson::GetParseError_En(result.Code()), result.Offset()};
}

bool json_quote(const char *text, char *quoted) {
    Cursor cursor{quoted};
    rapidjson::Writer<Cursor, UTF8<>, UTF8<>, rapidjson::CrtAllocator,
                      rapidjson::kWriteValidateEncodingFlag>
        writer(cursor);
    bool valid = writer.String(text, (SizeType)strlen(text));
    cursor.Put('\0');
    return valid;
}
