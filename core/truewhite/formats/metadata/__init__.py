"""What a file says about its photo: EXIF, XMP, IPTC and Content Credentials."""
