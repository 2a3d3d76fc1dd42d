from application_connector.cli.main import main

main()
