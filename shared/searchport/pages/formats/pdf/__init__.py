"""PDFs. PDFium gives each page's plain text, liteparse its layout, and the other modules mend what that gets wrong."""
