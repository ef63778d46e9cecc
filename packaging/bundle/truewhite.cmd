@"%~dp0python\python.exe" -I -m truewhite_hosts %*
