//! optbook's PO catalogs.
