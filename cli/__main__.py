from goldseed.cli import main

main()
