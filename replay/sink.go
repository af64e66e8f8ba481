package replay

// A Sink takes a recording while it is made, as a file format's writer does.
// Its methods are never called concurrently.
type Sink interface {
	// Begin comes once, before any record.
	Begin(Header) error
	// Add takes the records in order of step. It must not keep a record's Data or Parts.
	Add(Record) error
	// Flush hands all that has been added to the underlying writer, in a form
	// that can be read if nothing more follows.
	Flush() error
	// Close flushes, and finishes the format. It leaves the underlying writer open.
	Close() error
}
