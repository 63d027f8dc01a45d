#include "width.h"

#include <lauxlib.h>
#include <locale.h>
#include <pthread.h>
#include <wchar.h>

/* Our text is UTF-8 whatever the host's locale is. */
static locale_t unicode;

static void open_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

int push_character_width(lua_State *L) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    wchar_t code = (wchar_t)luaL_checkinteger(L, 1);
    pthread_once(&once, open_unicode);
    locale_t hosts = uselocale(unicode);
    int width = wcwidth(code);
    uselocale(hosts);
    lua_pushinteger(L, width < 0 ? 1 : width);
    return 1;
}
