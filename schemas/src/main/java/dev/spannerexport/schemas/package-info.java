/** What users send and receive: the request, the event and the manifest. */
@NullMarked
package dev.spannerexport.schemas;

import org.jspecify.annotations.NullMarked;
