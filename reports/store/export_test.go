package store

// Archived lets a test see the numbers of the earlier reports.
var Archived = archived
