/** The server's address with a slash at its end. Behind a proxy it may have a path. */
export const serverUrl = new URL(".", location.href);
